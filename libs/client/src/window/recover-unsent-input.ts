// What a window does about other conversations each time it connects: delivers what closed windows left in them, and
// finds the input that can never be delivered.
import type { Greeting } from '../connection/engine-connection.ts';
import { syncRemovals } from '../device/removed-conversations.ts';
import { Replica } from '../device/replica-keys.ts';
import type { Session } from '../session/session.ts';
import { flushOutboxes, type MovedAway } from './flush-outboxes.ts';

/**
 * `lost` is a conversation that the window has just left because the engine lacks it. `recover` gets the conversations
 * whose input is undeliverable, and the reason as a clause that follows "since". Resolves with the conversations that
 * have input waiting, and have moved to another machine.
 */
export async function catchUp(
  { replica: { store, about }, context }: Session,
  greeting: Greeting,
  lost: Replica | undefined,
  recover: (replicas: readonly Replica[], why: string) => void,
): Promise<readonly MovedAway[]> {
  if (context.isGuest) return [];
  const missing = `${context.machineName ?? context.machine ?? 'the engine'} no longer has that conversation or its folder`;
  if (lost) recover([lost], missing);
  const undeliverable = flushOutboxes(store, context, greeting, about.conversation).catch(() => undefined);
  await syncRemovals(store, greeting);
  recover(await Replica.removedFrom(store, about.engine), 'that conversation was removed');
  const left = await undeliverable;
  recover(left?.missing ?? [], missing);
  return left?.moved ?? [];
}
