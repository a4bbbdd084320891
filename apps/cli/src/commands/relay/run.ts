// `belay relay`.
import { dirname, join } from 'node:path';
import { startRelay } from '@belay/transports/relay-server';
import { final } from '@belay/wire';
import type { Context } from '../../context.ts';
import { print } from '../../output.ts';

const ADDRESS = /^(?:(.*):)?(\d{1,5})$/;

export async function relay(context: Context, { listen }: { readonly listen: string }): Promise<undefined> {
  const [, host, port] = ADDRESS.exec(listen.trim()) ?? [];
  if (!port || Number(port) > 65_535) throw final('usage', '--listen takes HOST:PORT, such as 127.0.0.1:8787.');
  const token = context.settings().BELAY_RELAY_TOKEN || undefined;
  const folder = join(context.home.root, 'relay');
  const page = join(dirname(context.program.script), 'web');
  const running = await startRelay({ host: host || '127.0.0.1', port: Number(port), token, folder, page });
  print(`The relay is listening on ${running.url}, until Ctrl-C.`);
  print(`To be reachable through it: ${token ? 'BELAY_RELAY_TOKEN=... ' : ''}belay serve --relay ${running.url}`);
  await new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, resolve);
  });
  await running.close();
}
