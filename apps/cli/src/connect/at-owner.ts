// Runs a command on a conversation where that is now, if the machine that was named has only its read-only copy (M2).
import { Refusal } from '@belay/wire';
import type { Context } from '../context.ts';
import type { DestinationFlags } from './destination.ts';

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
