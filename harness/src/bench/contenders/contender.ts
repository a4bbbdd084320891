// The interface through which comparisons drive a coding agent, whether belay or a peer (a competing tool).
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import type { Participant } from '../comparison.ts';
import { LAST_WORDS } from '../histories.ts';
import type { PacedModel } from '../model/paced-model.ts';
import { type Argv, TmuxPane } from '../screen/tmux-pane.ts';
import { waitForScreen } from '../screen/wait.ts';
import type { Testbed } from '../testbed.ts';

/** The key whose echo is timed. No contender shows this character or treats it specially. */
export const ECHO_KEY = '^';
/** Some contenders discard keys that are typed while they start, so the key is typed again at this interval. */
const RETYPE_MS = 50;

export type NetworkProxy = Pick<FaultProxy, 'url' | 'bytes' | 'delay' | 'reset'>;

export interface SetupOptions {
  readonly model: PacedModel;
  /** The number of messages in the conversation that the window opens. */
  readonly messages: number;
}

export interface Contender<S extends Setup = Setup> extends Participant {
  /** Whether there is a network between the window and the agent. */
  readonly isRemote: boolean;
  /** Whether the agent has no separate window process: it draws for itself, even if ssh or mosh carries the output. */
  readonly singleProcess?: boolean;
  setUp(testbed: Testbed, options: SetupOptions): Promise<S>;
}

/** A contender that is ready to open windows, with any server that it needs already running. */
export interface Setup {
  readonly device: Machine;
  readonly command: Argv;
  /** Text that an empty conversation shows once it accepts input. */
  readonly readyText: string;
  readonly proxy?: NetworkProxy;
  /** Returns the pids of the server processes, which work for the window but are not its children. */
  serverPids(): Promise<readonly number[]>;
  /** Waits for work that a window continues after it first becomes usable. */
  settle?(pane: TmuxPane): Promise<unknown>;
  /** The keys that close a window cleanly, for contenders where killing a window would affect the next one. */
  readonly quitKeys?: string;
}

/** Throws if there is no proxy. A missing one would count no bytes and cause no fault, which would look like a win. */
export function requireProxy<T extends NetworkProxy>(proxy: T | undefined): T {
  if (!proxy) throw new Error('This contender has no proxy on that connection.');
  return proxy;
}

interface OpenWindow {
  readonly pane: TmuxPane;
  /** Milliseconds from launch until the last message was shown, and until a key had been echoed as well. */
  readonly shownMs: number;
  readonly usableMs: number;
  close(): Promise<void>;
}

export async function openWindow(testbed: Testbed, setup: Setup, messages: number): Promise<OpenWindow> {
  const pane = testbed.own(new TmuxPane(setup.device, setup.command));
  const { screen } = pane;
  const began = await pane.launch();
  const shown = await waitForScreen(screen, messages > 0 ? LAST_WORDS : setup.readyText);
  screen.type(ECHO_KEY);
  const retyping = setInterval(() => screen.type(ECHO_KEY), RETYPE_MS);
  const echoed = await waitForScreen(screen, ECHO_KEY).finally(() => clearInterval(retyping));
  await setup.settle?.(pane);
  await clear(pane);
  return {
    pane,
    shownMs: shown - began,
    usableMs: echoed - began,
    async close(): Promise<void> {
      if (setup.quitKeys) {
        screen.type(setup.quitKeys);
        await Promise.race([screen.exited, sleep(5_000, undefined, { ref: false })]);
      }
      await pane.close();
    },
  };
}

async function clear({ screen }: TmuxPane): Promise<void> {
  screen.type('\x15');
  await waitForScreen(screen, (visible) => !visible.includes(ECHO_KEY));
}
