// The interface through which comparisons drive a coding agent, whether belay or a peer (a competing tool).
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import type { Entrant } from '../contest.ts';
import { LAST_WORDS } from '../histories.ts';
import type { PacedModel } from '../paced-model.ts';
import { type Argv, Pane } from '../pane.ts';
import { sight } from '../sight.ts';
import type { Stage } from '../stage.ts';

/** The key whose echo is timed. No contender shows this character or treats it specially. */
export const KEY = '^';
/** Some contenders discard keys that are typed while they start, so the key is typed again at this interval. */
const RETYPE_MS = 50;

export type Link = Pick<FaultProxy, 'url' | 'bytes' | 'delay' | 'reset'>;

export interface SetUp {
  readonly model: PacedModel;
  /** The number of messages in the conversation that the window opens. */
  readonly messages: number;
}

export interface Contender<Set extends Rig = Rig> extends Entrant {
  /** Whether there is a network between the window and the agent. */
  readonly remote: boolean;
  /** Whether the agent has no separate window process: it draws for itself, even if ssh or mosh carries the output. */
  readonly whole?: boolean;
  set(stage: Stage, setUp: SetUp): Promise<Set>;
}

/** A contender that is ready to open windows, with any server that it needs already running. */
export interface Rig {
  readonly device: Machine;
  readonly command: Argv;
  /** Text that an empty conversation shows once it accepts input. */
  readonly composer: string;
  readonly link?: Link;
  /** Returns the pids of the server processes, which work for the window but are not its children. */
  engine(): Promise<readonly number[]>;
  /** Waits for work that a window continues after it first becomes usable. */
  settle?(pane: Pane): Promise<unknown>;
  /** The keys that close a window cleanly, for contenders where killing a window would affect the next one. */
  readonly leave?: string;
}

/** Throws if there is no proxy. A missing one would count no bytes and cause no fault, which would look like a win. */
export function present<T extends Link>(link: T | undefined): T {
  if (!link) throw new Error('It has no such link.');
  return link;
}

export interface Opened {
  readonly pane: Pane;
  /** Milliseconds from launch until the last message was shown, and until a key had been echoed as well. */
  readonly shownMs: number;
  readonly usableMs: number;
  close(): Promise<void>;
}

export async function openWindow(stage: Stage, rig: Rig, messages: number): Promise<Opened> {
  const pane = stage.own(new Pane(rig.device, rig.command));
  const { screen } = pane;
  const began = await pane.launch();
  const shown = await sight(screen, messages > 0 ? LAST_WORDS : rig.composer);
  screen.type(KEY);
  const retyping = setInterval(() => screen.type(KEY), RETYPE_MS);
  const echoed = await sight(screen, KEY).finally(() => clearInterval(retyping));
  await rig.settle?.(pane);
  await clear(pane);
  return {
    pane,
    shownMs: shown - began,
    usableMs: echoed - began,
    async close(): Promise<void> {
      if (rig.leave) {
        screen.type(rig.leave);
        await Promise.race([screen.exited, sleep(5_000, undefined, { ref: false })]);
      }
      await pane.close();
    },
  };
}

async function clear({ screen }: Pane): Promise<void> {
  screen.type('\x15');
  await sight(screen, (visible) => !visible.includes(KEY));
}
