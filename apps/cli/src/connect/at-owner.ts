// Runs a command on a conversation where that is now, if the machine that was named has only its read-only copy (M2).
import { messageOf, Refusal } from '@belay/wire';
import type { Context } from '../context.ts';
import { remark } from '../output.ts';
import { type Destination, type DestinationFlags, type DestinationOptions, resolveDestination } from './destination.ts';

/** `work` is run again after each refusal `moved`, so it must have changed nothing by then. */
export async function atOwner<Flags extends DestinationFlags, T>(
  context: Context,
  conversation: string,
  flags: Flags,
  work: (flags: Flags) => Promise<T>,
): Promise<T> {
  try {
    return await work(flags);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'moved')) throw error;
    const { followRecord } = await import('./follow-record.ts');
    const owner = await followRecord(context, conversation, flags);
    if (!owner) throw error;
    return atOwner(
      context,
      conversation,
      { ...flags, host: undefined, at: undefined, relay: undefined, ...owner },
      work,
    );
  }
}

/** For a command that is under way when its conversation moves. Each call starts from where the last one led. */
export function trackOwner(
  context: Context,
  flags: DestinationOptions,
): (conversation: string) => Promise<Destination | undefined> {
  let current = flags;
  return async (conversation) => {
    const { followRecord } = await import('./follow-record.ts');
    const owner = await followRecord(context, conversation, current).catch((error: unknown) => {
      remark(messageOf(error));
      return undefined;
    });
    if (!owner) return undefined;
    current = { ...owner, batch: flags.batch };
    return resolveDestination(context, current);
  };
}
