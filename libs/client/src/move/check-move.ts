// Asks both engines whether a conversation can move, and what the move would do. It changes nothing.
import { type Clock, type EngineMessage, type EngineRoute, type Forwarding, type Request, refusals } from '@belay/wire';
import { askUntilAnswered, type MoveEnd, reach } from './move-end.ts';

export interface MoveOptions {
  /** Its id, or a prefix of that. */
  readonly conversation: string;
  readonly source: MoveEnd;
  readonly target: MoveEnd;
  /** How this device reaches the target, for the windows that follow. The target adds its own name at a relay. */
  readonly routes?: readonly EngineRoute[];
  /** The folder at the target that the user has named, if any. */
  readonly dir?: string;
  /** Give this only if the target is this machine: its tools then get this environment, as from a window. */
  readonly environment?: Readonly<Record<string, string>>;
  /** Told of the bytes that pass through, for a runtime that would be slow to free their buffers by itself. */
  passed?(bytes: number): void;
  readonly clock: Clock;
}

export interface MovePlan {
  readonly kind: 'plan';
  readonly options: MoveOptions;
  /** The whole id. */
  readonly conversation: string;
  readonly title: string;
  /** The conversation's folder now, and at the target. */
  readonly from: string;
  readonly to: string;
  /** An estimate of the most that is sent. */
  readonly bytes: number;
  /** Phrases, such as "the added folder /data". */
  readonly staysBehind: readonly string[];
  /** As in the `move-source` message. */
  readonly losses: readonly string[];
  readonly protectedPaths: readonly string[];
  /** Sentences about what is different at the target, such as the model. */
  readonly changes: readonly string[];
  readonly target: Request<'move-out'>['target'];
  readonly landing: unknown;
}

/** A conversation that has `moved` already, to this target or another, is for `finishMove`. */
type MoveCheck = MovePlan | { readonly kind: 'moved'; readonly conversation: string; readonly forwarding: Forwarding };

/** Throws a refusal if the conversation cannot move. */
export async function checkMove(options: MoveOptions, signal?: AbortSignal): Promise<MoveCheck> {
  const { source, target, routes = [], dir, environment, clock } = options;
  const found = await askSource(options, options.conversation, signal);
  if (found.type === 'moved') return { kind: 'moved', conversation: found.conversation, forwarding: found.forwarding };
  const [from, to] = [await reach(source, clock, signal), await reach(target, clock, signal)];
  const { conversation, format, needs, bytes, files, title, staysBehind } = found;
  const described = { conversation, format, needs, bytes, files, source: from.welcome.engine };
  const request = { type: 'move-plan', ...described, dir, environment } as const;
  const planned = await askUntilAnswered(target, request, clock, signal);
  if (planned?.type !== 'move-target') throw refusals.garbled('no plan for the move');
  const added = planned.routes.filter((own) => !routes.some(({ address }) => address === own.address));
  return {
    kind: 'plan',
    options,
    conversation,
    title,
    from: found.workspace,
    to: planned.workspace,
    bytes: planned.bytes,
    staysBehind,
    losses: found.losses ?? [],
    protectedPaths: found.protectedPaths ?? [],
    changes: planned.changes,
    target: { engine: to.welcome.engine, machine: target.machine, routes: [...routes, ...added] },
    landing: planned.landing,
  };
}

export async function askSource(
  { source, clock }: MoveOptions,
  conversation: string,
  signal?: AbortSignal,
): Promise<EngineMessage<'moved' | 'move-source'>> {
  const found = await askUntilAnswered(source, { type: 'move-check', conversation }, clock, signal);
  if (found?.type !== 'moved' && found?.type !== 'move-source') throw refusals.garbled('no answer about the move');
  return found;
}
