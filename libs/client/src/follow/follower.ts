// Takes a window to the machine that its conversation has moved to, or says why it cannot (M2).
import { newId } from '@belay/conversation';
import { Alarm, engineMessages, type Forwarding, Refusal, type Request, type Stream } from '@belay/wire';
import type { ConversationList } from '../board/conversation-list.ts';
import type { Greeting } from '../connection/engine-connection.ts';
import { Replica } from '../device/replica-keys.ts';
import type { MoveEnd } from '../move/move-end.ts';
import { Session } from '../session/session.ts';
import { describeError } from '../text/describe-error.ts';
import { flushSession, type MovedAway } from '../window/flush-outboxes.ts';
import { findOwner, isOwner, type Owner } from './find-owner.ts';
import { forwardInput } from './forward-input.ts';
import type { DirectoryEntry } from './machine-directory.ts';
import type { MoveContext } from './move-context.ts';

const FIRST_RETRY_MS = 2_000;
const LAST_RETRY_MS = 60_000;
const READ_ONLY = 'This is the read-only copy, which /fork can fork. A message waits here until it can be sent there.';

interface Pursuit {
  readonly session: Session;
  readonly forwarding: Forwarding;
  readonly stop: AbortController;
  failures: number;
}

export class Follower {
  readonly #context: MoveContext;
  readonly #retry: Alarm;
  #pursuit: Pursuit | undefined;
  /** The other machines' feeds, which are followed only while the open conversation's machine is out of reach. */
  readonly #watches = new Map<Greeting, Stream>();
  #session: Session | undefined;
  #isHeld = false;
  #isClosed = false;

  constructor(context: MoveContext) {
    this.#context = context;
    this.#retry = new Alarm(context.clock, () => void (this.#pursuit && this.#pursue(this.#pursuit)));
  }

  /** The window's own engine, as one end of a move. */
  get source(): MoveEnd {
    const { engine, session } = this.#context.window;
    const machine = session.context.machineName ?? engine.greeting?.welcome.machine ?? session.replica.about.machine;
    return { engine, machine };
  }

  changed(): void {
    if (this.#isHeld || this.#isClosed) return;
    const { session, engine } = this.#context.window;
    const isLost = engine.state.state === 'reconnecting';
    // A cached page may be from before the conversation moved back.
    const forwarding = isLost || session.connection ? session.status.moved : undefined;
    if (this.#pursuit?.session !== session || this.#pursuit.forwarding.move !== session.status.moved?.move)
      this.#stop();
    if (forwarding && !this.#pursuit) {
      this.#pursuit = { session, forwarding, stop: new AbortController(), failures: 0 };
      void this.#pursue(this.#pursuit);
    }
    if (!isLost || session !== this.#session) this.#endWatches();
    this.#session = session;
    if (isLost) for (const list of this.#context.machines?.lists ?? []) this.#lookIn(list, session).catch(() => {});
  }

  /** Follows nothing while `work` lasts, since a move that this window makes ends in its own way. */
  async holdDuring<T>(work: () => Promise<T>): Promise<T> {
    this.#isHeld = true;
    this.#endWatches();
    this.#stop();
    try {
      return await work();
    } finally {
      this.#isHeld = false;
    }
  }

  /** Delivers what closed windows left for conversations that are not on screen. Rejects if one is out of reach. */
  async deliver(conversations: readonly MovedAway[]): Promise<void> {
    const failures: string[] = [];
    for (const { replica, forwarding } of conversations) {
      try {
        const { conversation } = replica.about;
        await this.#deliverTo(await findOwner({ ...this.#context, conversation, forwarding, source: this.source }));
      } catch (error) {
        failures.push(describeError(error, this.#context.advice()));
      }
    }
    if (failures.length > 0) this.#context.notices.warn(`What you sent earlier is kept here. ${failures.join(' ')}`);
  }

  close(): void {
    this.#isClosed = true;
    this.#endWatches();
    this.#stop();
  }

  async #pursue(pursuit: Pursuit): Promise<void> {
    const { session, forwarding, stop, failures } = pursuit;
    const { notices, advice } = this.#context;
    const { conversation } = session.replica.about;
    if (failures === 0) notices.setStanding({ tone: 'info', text: `Following it to ${forwarding.machine}…` });
    try {
      const trail = { conversation, forwarding, source: this.source, isThorough: failures === 0, signal: stop.signal };
      const { machine, connection, greeting, summary } = await findOwner({ ...this.#context, ...trail });
      connection.close();
      if (stop.signal.aborted) return;
      // If it has come back to this engine, the window is about to hear so.
      if (greeting.welcome.engine !== session.replica.about.engine) this.#arrive(session, machine, summary.workspace);
    } catch (error) {
      if (stop.signal.aborted) return;
      const isRemoved = error instanceof Refusal && error.code === 'moved-and-removed';
      const text = `${describeError(error, advice())}${isRemoved ? '' : ` ${READ_ONLY}`}`;
      notices.setStanding({ tone: 'warning', text, action: { label: 'Fork the copy', command: '/fork' } });
      if (isRemoved) return;
    }
    this.#retry.set(Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** pursuit.failures++));
  }

  /** The conversation's machine may have been switched off before this window heard of the move. */
  async #lookIn(list: ConversationList, session: Session): Promise<void> {
    const { conversation, engine } = session.replica.about;
    const greeting = list.isLive && list.engineId !== engine ? list.engine?.greeting : undefined;
    if (!greeting || this.#watches.has(greeting)) return;
    // The list itself may have only the conversations that are waiting.
    const watch = greeting.connection.open<Request>({ type: 'watch' });
    this.#watches.set(greeting, watch);
    if (!(await isOwner(greeting, conversation)) && !(await waitForArrival(watch, conversation))) return;
    const machine = (await this.#context.directory.list()).find(({ address }) => address === list.options.machine);
    if (machine && this.#watches.get(greeting) === watch) this.#arrive(session, machine);
  }

  #endWatches(): void {
    for (const watch of this.#watches.values()) watch.end();
    this.#watches.clear();
  }

  #arrive({ context }: Session, machine: DirectoryEntry, workspace?: string): void {
    const place = workspace ? `${machine.name}:${workspace}` : machine.name;
    const hint = context.machine === undefined ? ' `belay --new` starts another in the old folder.' : '';
    const notice = `This conversation has moved to ${place}, and the window has followed.${hint}`;
    this.close();
    this.#context.arrived(machine, notice);
  }

  async #deliverTo({ machine, options, connection, greeting, summary }: Owner): Promise<void> {
    const { store, window } = this.#context;
    const { engine, pairing } = greeting.welcome;
    const { clock, files, environment } = options;
    const context = { windowId: window.id, engine: connection, clock, files, environment, machine: machine.address };
    const about = { engine, machine: machine.address ?? machine.name, conversation: summary.id };
    const replica = new Replica(store, { ...about, workspace: summary.workspace });
    try {
      await forwardInput(replica, context, pairing);
      // Under an id of its own, so that a refused message stays stored for a window that can show it.
      const session = new Session(replica, { ...context, windowId: newId(), keepsEnvironment: true });
      await flushSession(session, (connection.greeting ?? greeting).connection);
    } finally {
      connection.close();
    }
  }

  #stop(): void {
    const pursuit = this.#pursuit;
    this.#pursuit = undefined;
    this.#retry.clear();
    pursuit?.stop.abort();
    if (pursuit) this.#context.notices.setStanding(undefined);
  }
}

async function waitForArrival(watch: Stream, conversation: string): Promise<boolean> {
  for await (const message of watch.read(engineMessages)) {
    const summaries = message.type === 'conversations' ? message.conversations : [];
    if (summaries.some(({ id, hasArrived }) => id === conversation && hasArrived)) return true;
  }
  return false;
}
