// Runs the demo's relay and `serve`. They need their own process, because Ctrl-Z suspends a window's process.
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keepServing } from '@belay/client';
import { diskRefusal, Home, takeLock, writeRecord } from '@belay/home';
import { reportStart } from '@belay/transports/local';
import { Context, definedOf } from '../context.ts';
import { statusOf } from './engine.ts';

const POLL_MS = 1_000;
/** The first window gets longer, because it must pair before the engine counts it. */
const FIRST_WINDOW_MS = 30_000;
const NEXT_WINDOW_MS = 2_000;

/** The context of the simulated remote machine that the demo's windows connect to. */
export const demoMachine = ({ program, home }: Context): Context =>
  new Context(program.script, new Home({ BELAY_HOME: join(home.root, 'demo') }), ['engine', 'run', '--demo']);

export async function demoHost(own: Context): Promise<number> {
  const far = demoMachine(own);
  const lock = takeLock(far.home.run('demo.lock'));
  let report: typeof reportStart | undefined = reportStart;
  try {
    if (!lock) return 0;
    await host(far, definedOf(own.settings()), () => {
      report?.();
      report = undefined;
    });
    return 0;
  } catch (error) {
    report?.(diskRefusal(far.home.root, error));
    report = undefined;
    return 1;
  } finally {
    report?.();
    lock?.release();
  }
}

async function host(far: Context, environment: Record<string, string>, up: () => void): Promise<void> {
  const { startRelay } = await import('@belay/transports/relay-server');
  const page = join(dirname(far.program.script), 'web');
  const relay = await startRelay({ host: '127.0.0.1', port: 0, folder: join(far.home.root, 'relay'), page });
  const request = { type: 'serve', relay: relay.url, dir: far.folder, environment } as const;
  const serving = keepServing(far.engine(), request, () => {});
  const over = new AbortController();
  try {
    writeRecord(far.home.run('relay.json'), relay.url);
    await serving.up;
    up();
    await Promise.race([serving.over, deserted(far, over.signal)]);
  } finally {
    over.abort();
    serving.close();
    await relay.close();
  }
}

/** Resolves once no window is connected. A window that was killed, or left a turn running, does not stop the engine. */
async function deserted(far: Context, signal: AbortSignal): Promise<void> {
  for (let left = FIRST_WINDOW_MS; left > 0; left -= POLL_MS) {
    await sleep(POLL_MS, undefined, { signal });
    if ((await statusOf(far).catch(() => undefined))?.windows) left = NEXT_WINDOW_MS + POLL_MS;
  }
}
