// Hooks let other libraries act at fixed points of every turn. Checkpoints use them to record what a turn changes.
import type { FileWrite, KeptWrite, Turn, UnrecordedWork } from '@belay/agent';

/**
 * Hooks run one at a time, in the order of the engine's `hooks` list. Except in `keep` and `beforeWork`, an error
 * becomes a notice.
 */
export interface TurnHooks {
  /** Runs before the agent or a `!command` starts, and again when its turn resumes after a crash. It may make calls. */
  beforeWork?(turn: Turn): Promise<void>;
  /** Runs while the model thinks, beside the other hooks, to make `beforeChange` quick. An error is ignored. */
  prepareChange?(turn: Turn, signal: AbortSignal): Promise<void>;
  /** Runs before a tool call that may change any file. An outside agent may have changed some already. */
  beforeChange?(turn: Turn, findUnrecorded?: () => UnrecordedWork | undefined): Promise<void>;
  /** Runs after such a call. */
  afterChange?(turn: Turn): Promise<void>;
  /** Runs before a file tool writes. If it rejects, the write is not made (W1). */
  keep?(turn: Turn, write: FileWrite): Promise<KeptWrite>;
  /** Runs before the turn ends, unless a crash or an agent that will not stop ends it. */
  afterTurn?(turn: Turn): Promise<void>;
}

/** Runs every `keep` hook. If one rejects, those before it are told that the write was not made. */
export async function runKeepHooks(hooks: readonly TurnHooks[], turn: Turn, write: FileWrite): Promise<KeptWrite> {
  const kept: KeptWrite[] = [];
  const cancel = (): void => {
    for (const each of kept) each.cancel();
  };
  try {
    for (const hook of hooks) if (hook.keep) kept.push(await hook.keep(turn, write));
  } catch (error) {
    cancel();
    throw error;
  }
  return { cancel };
}
