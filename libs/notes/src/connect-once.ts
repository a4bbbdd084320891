// Opens a single connection to a peer's engine, with a timeout and no retries.
import { EngineConnection } from '@belay/client/connection';
import { Alarm, type Connection, noteRefusals, type Refusal, refusals, systemClock } from '@belay/wire';
import type { Route } from './note.ts';
import type { PeerDirectory } from './peers.ts';

/** An attempt must end within 20 s, which includes starting the command and printing the result. */
const TIMEOUT_MS = 19_000;

/** `work` calls `progress` to restart the timeout. A timeout closes the connection, which fails pending reads. */
export async function connectOnce(
  directory: PeerDirectory,
  route: Route,
  signal: AbortSignal | undefined,
  work: (connection: Connection, progress: () => void) => Promise<void>,
): Promise<void> {
  const dialOptions = await directory.reach(route);
  const { promise: connected, resolve, reject } = Promise.withResolvers<Connection>();
  const engine: EngineConnection = new EngineConnection(dialOptions, {
    shouldRetry: () => false,
    up: ({ connection }) => resolve(connection),
    changed: () => {
      if (engine.state.state === 'ended') reject(engine.state.why ?? refusals.closed());
      // EngineConnection retries after an unexplained close, but an ssh server counts each login attempt.
      if (engine.state.state === 'reconnecting' && dialOptions.transport.costly && !engine.greeting)
        reject(refusals.lost());
    },
  });
  const giveUp = (why: Refusal): void => {
    engine.greeting?.connection.close(why);
    engine.close(why);
  };
  const deadline = new Alarm(systemClock, () => giveUp(noteRefusals.late(route.name)));
  const stopped = (): void => giveUp(noteRefusals.stopped());
  signal?.addEventListener('abort', stopped);
  deadline.set(TIMEOUT_MS);
  engine.start();
  if (signal?.aborted) stopped();
  try {
    await work(await connected, () => deadline.set(TIMEOUT_MS));
  } finally {
    signal?.removeEventListener('abort', stopped);
    deadline.clear();
    engine.close();
  }
}
