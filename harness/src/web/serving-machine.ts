// Makes a machine reachable from a browser, for the page's tests in every browser.
import { type FaultProxy, startFaultProxy } from '../fault-proxy.ts';
import type { Testbed } from '../journeys/testbed.ts';
import type { Machine } from '../machine.ts';
import type { TestRelay } from '../relays.ts';

export interface ServingMachine {
  readonly remote: Machine;
  readonly name: string;
  /** The pairing link that `belay serve` printed, changed to go through `network`. */
  readonly link: string;
  /** The proxy between the browser and the relay. */
  readonly network: FaultProxy;
}

export async function serveToBrowser(testbed: Testbed, remote: Machine, relay: TestRelay): Promise<ServingMachine> {
  const network = testbed.own(await startFaultProxy(relay.url));
  const { command, name } = await remote.serve(relay.url);
  const [printed] = await command.says(/http\S+#\S+(?=\n)/);
  return { remote, name, link: new URL(new URL(printed).hash, network.url).href, network };
}
