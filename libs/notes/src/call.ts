// One attempt to reach a peer's engine, which does not outlast a failure or a silence.
import { EngineConnection } from '@belay/client/link';
import { Alarm, type Connection, noteRefusals, type Refusal, refusals, systemClock } from '@belay/wire';
import type { Route } from './note.ts';
import type { Directory } from './peers.ts';

/** An attempt is over within 20 s, with time left to start and to say so. */
const PATIENCE_MS = 19_000;

/** `work` calls `progress` to be given as long again. Whatever it waits for on the connection ends with the call. */
export async function call(
  directory: Directory,
  route: Route,
  signal: AbortSignal | undefined,
  work: (connection: Connection, progress: () => void) => Promise<void>,
): Promise<void> {
  const reach = await directory.reach(route);
  const { promise: answered, resolve, reject } = Promise.withResolvers<Connection>();
  const link: EngineConnection = new EngineConnection(reach, {
    patient: () => false,
    up: ({ connection }) => resolve(connection),
    changed: () => {
      if (link.state.state === 'ended') reject(link.state.why ?? refusals.closed());
      // A link would dial again after an ending with no reason, and a server counts each login.
      if (link.state.state === 'reconnecting' && reach.transport.costly && !link.greeting) reject(refusals.lost());
    },
  });
  const giveUp = (why: Refusal): void => {
    link.greeting?.connection.close(why);
    link.close(why);
  };
  const deadline = new Alarm(systemClock, () => giveUp(noteRefusals.late(route.name)));
  const stopped = (): void => giveUp(noteRefusals.stopped());
  signal?.addEventListener('abort', stopped);
  deadline.set(PATIENCE_MS);
  link.start();
  if (signal?.aborted) stopped();
  try {
    await work(await answered, () => deadline.set(PATIENCE_MS));
  } finally {
    signal?.removeEventListener('abort', stopped);
    deadline.clear();
    link.close();
  }
}
