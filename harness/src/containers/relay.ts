// The relay's container. It runs, on workerd, the Worker and Durable Object that `wrangler deploy` would upload.
import { randomUUID } from 'node:crypto';
import type { Host } from './host.ts';

export const RELAY_PORT = 8787;

export class Relay {
  readonly host: Host;
  readonly url: string;
  /** The operator's token. Only the engine's host is given it. */
  readonly token: string = randomUUID();

  static async start(host: Host): Promise<Relay> {
    const relay = new Relay(host);
    await host.run('mkdir storage');
    await relay.launch();
    return relay;
  }

  private constructor(host: Host) {
    this.host = host;
    this.url = `http://${host.address}:${RELAY_PORT}`;
  }

  /** Starts workerd. After `kill`, the relay comes back with the same address and storage. */
  async launch(): Promise<void> {
    const flags = `--socket-addr http=0.0.0.0:${RELAY_PORT} --directory-path storage=storage --control-fd=1`;
    const env = { BELAY_RELAY_TOKEN: this.token };
    await this.host.spawn('workerd', `workerd serve /opt/worker/config.capnp ${flags}`, /"listen"/, { env });
  }

  kill(): Promise<void> {
    return this.host.killSpawned('workerd');
  }
}
