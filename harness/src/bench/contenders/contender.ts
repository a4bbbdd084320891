// A way of talking to a coding agent, belay's or a peer's, as every comparison drives it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import type { Entrant } from '../contest.ts';
import { LAST_WORDS } from '../histories.ts';
import type { PacedModel } from '../paced-model.ts';
import { type Argv, Pane } from '../pane.ts';
import { sight } from '../sight.ts';
import type { Stage } from '../stage.ts';

/** It is on nobody's screen, and means nothing to anyone's composer. */
export const KEY = '^';
/** Some throw away what is typed while they start. */
const RETYPE_MS = 50;

export type Link = Pick<FaultProxy, 'url' | 'bytes' | 'delay' | 'reset'>;

export interface SetUp {
  readonly model: PacedModel;
  /** The length of the conversation that its window opens. */
  readonly messages: number;
}

export interface Contender<Set extends Rig = Rig> extends Entrant {
  /** There is a network between its window and its agent. */
  readonly remote: boolean;
  /** One process is both window and engine, or the window is only a terminal. */
  readonly whole?: boolean;
  set(stage: Stage, setUp: SetUp): Promise<Set>;
}

/** A contender that is set up, with whatever serves its windows running. */
export interface Rig {
  readonly device: Machine;
  readonly command: Argv;
  /** What an empty conversation shows once there is a composer. */
  readonly composer: string;
  readonly link?: Link;
  /** The processes that work for the window and are not its children. */
  engine(): Promise<readonly number[]>;
  /** Waits for what a window goes on to do after it is first usable. */
  settle?(pane: Pane): Promise<unknown>;
  /** The keys that close a window, where it matters to the next one that this one was not killed. */
  readonly leave?: string;
}

/** A link that is not there would carry no bytes and suffer no fault, which would pass for a good figure. */
export function present<T extends Link>(link: T | undefined): T {
  if (!link) throw new Error('It has no such link.');
  return link;
}

export interface Opened {
  readonly pane: Pane;
  /** From launch until it showed the last message, and until it had echoed a key as well. */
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
