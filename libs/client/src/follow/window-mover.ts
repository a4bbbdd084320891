// /move in a window: picks the machine, shows the move above the composer, and then takes the window there.
import { commandRefusals, didYouMean, final, messageOf, moveRefusals, Refusal } from '@belay/wire';
import { connectForMove } from '../move/move-end.ts';
import type { Session } from '../session/session.ts';
import { Follower } from './follower.ts';
import { describeMoved, guideMove, type Moved, type MoveQuestion } from './guided-move.ts';
import { type DirectoryEntry, listAddressesOf, rememberEngine } from './machine-directory.ts';
import type { MoveContext } from './move-context.ts';

/** How long a closing window waits for its move to be cancelled, or to finish if it is past that. */
const CLOSE_MS = 5_000;
/** The colons of an IPv6 address are in brackets. */
const MACHINE_AND_DIR = /^((?:[^:[\s]|\[[^\]]*\])+)(?::(.*))?$/;

interface Running {
  readonly conversation: string;
  readonly stop: AbortController;
  name: string;
  plan: readonly string[];
  answer?(isAllowed: boolean): void;
  /** Resolves with a sentence about how it ended. */
  outcome?: Promise<string>;
}

export function createMoves(context: MoveContext): { readonly follower: Follower; readonly mover: WindowMover } {
  const follower = new Follower(context);
  return { follower, mover: new WindowMover(context, follower) };
}

export class WindowMover {
  readonly #context: MoveContext;
  readonly #follower: Follower;
  #running: Running | undefined;
  #isClosed = false;

  constructor(context: MoveContext, follower: Follower) {
    this.#context = context;
    this.#follower = follower;
  }

  /** Every known machine but the conversation's own. */
  async listTargets({ replica, context }: Session): Promise<DirectoryEntry[]> {
    const { directory, store } = this.#context;
    const own = [context.machine, ...(await listAddressesOf(directory, store, replica.about.engine)).map(addressOf)];
    return (await directory.list()).filter(({ address }) => !own.includes(address));
  }

  /** For when there is nothing to complete. */
  async sayWhere(session: Session): Promise<void> {
    const { directory, notices } = this.#context;
    if ((await this.listTargets(session)).length > 0) return;
    const step = directory.resolveUnlisted ? 'name one that ssh can reach' : 'pair with one first';
    notices.showOutput(`This device knows no other machine: ${step}.`);
  }

  async run(session: Session, argument: string): Promise<void> {
    if (this.#running) return this.#steer(this.#running, argument);
    if (argument === 'yes' || argument === 'cancel')
      throw final('usage', 'No move is under way: /move MACHINE starts one.');
    const [, name, dir] = MACHINE_AND_DIR.exec(argument) ?? [];
    if (!name || name.startsWith('-')) throw commandRefusals.usage('move', 'MACHINE or MACHINE:FOLDER');
    const { conversation } = session.replica.about;
    const running: Running = { conversation, stop: new AbortController(), name, plan: [] };
    this.#running = running;
    const moving = this.#follower.holdDuring(() => this.#move(session, running, dir || undefined));
    running.outcome = moving.catch(messageOf);
    try {
      await moving;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'move-cancelled')) throw error;
      this.#context.notices.inform(error.message);
    } finally {
      this.#running = undefined;
      this.#context.notices.setStanding(undefined);
      this.#follower.changed();
    }
  }

  /** Resolves with what became of a move that was under way. */
  async close(): Promise<string | undefined> {
    const running = this.#running;
    this.#isClosed = true;
    if (!running) return undefined;
    this.#cancel(running);
    const late = Promise.withResolvers<string>();
    const unknown = `The move to ${running.name} was cut off: open the conversation again, and it is either here or followed there.`;
    const cancel = this.#context.clock.after(CLOSE_MS, () => late.resolve(unknown));
    return Promise.race([running.outcome, late.promise]).finally(cancel);
  }

  #steer(running: Running, argument: string): void {
    if (argument === 'cancel') this.#cancel(running);
    else if (argument === 'yes' && running.answer) running.answer(true);
    else throw final('usage', `A move to ${running.name} is under way: /move cancel stops it.`);
  }

  #cancel(running: Running): void {
    running.stop.abort();
    running.answer?.(false);
  }

  async #move(session: Session, running: Running, dir: string | undefined): Promise<string> {
    const { window, notices, arrived } = this.#context;
    const machine = await this.#resolve(running.name);
    running.name = machine.name;
    this.#show(running, `Checking ${machine.name}`);
    const moved = await this.#moveTo(machine, running, dir);
    const sentence = describeMoved(moved, machine.name, machine.address === undefined);
    const notice = [sentence, ...moved.remarks].join('\n');
    if (this.#isClosed) return sentence;
    // The user may have switched to another conversation meanwhile.
    if (window.session.replica.about.conversation !== session.replica.about.conversation) notices.inform(notice);
    else {
      this.#follower.close();
      this.#running = undefined;
      arrived(machine, notice);
    }
    return sentence;
  }

  async #moveTo(machine: DirectoryEntry, running: Running, dir: string | undefined): Promise<Moved> {
    const { store, clock } = this.#context;
    const { conversation, stop } = running;
    const options = await machine.prepare({ mayPrompt: true });
    const target = { engine: connectForMove(options), machine: machine.name };
    const ends = { source: this.#follower.source, target, routes: machine.route && [machine.route] };
    const passed = (bytes: number): void => options.files?.passed?.(bytes);
    let isKept = false;
    try {
      const moved = await guideMove(
        { ...ends, conversation, dir, environment: options.environment, passed, clock },
        {
          showPlan: (lines) => {
            running.plan = lines;
            this.#show(running, 'Starting');
          },
          confirm: (question) => this.#ask(running, question),
          progress: (line, stage) => this.#show(running, line, stage !== 'starting'),
        },
        stop.signal,
      );
      isKept = !this.#isClosed && machine.keep !== undefined;
      if (isKept) machine.keep?.(target.engine);
      return moved;
    } finally {
      const engine = target.engine.greeting?.welcome.engine;
      if (!isKept) target.engine.close();
      if (engine) await rememberEngine(store, machine, engine);
    }
  }

  async #resolve(typed: string): Promise<DirectoryEntry> {
    const { directory } = this.#context;
    const machines = await directory.list();
    const name = typed.toLowerCase();
    const known =
      machines.find(({ address }) => name === 'here' && address === undefined) ??
      machines.find((each) => each.name.toLowerCase() === name) ??
      machines.find(({ address }) => address?.toLowerCase() === name);
    if (known) return known;
    if (name === 'here')
      throw final('usage', 'A browser cannot run a conversation: name a machine that it has paired with.');
    if (directory.resolveUnlisted) return directory.resolveUnlisted(typed);
    const suggestion = didYouMean(
      name,
      machines.map((each) => each.name),
    );
    throw final(
      'no-machine',
      `This device has not paired with ${typed}: ${suggestion ? `try ${suggestion}` : 'pair with it first'}.`,
    );
  }

  #show(running: Running, line: string, mayCancel = true): void {
    const text = [...running.plan, `${line}… Keep this window open${mayCancel ? '; esc cancels' : ''}.`].join('\n');
    const action = mayCancel ? { label: 'Cancel', command: '/move cancel' } : undefined;
    this.#context.notices.setStanding({ tone: 'info', text, action }, () => this.#cancel(running));
  }

  async #ask(running: Running, question: MoveQuestion): Promise<boolean> {
    if (running.stop.signal.aborted) throw moveRefusals.cancelled();
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const text = [...running.plan, question.text, '/move yes goes ahead, and /move cancel or esc does not.'].join('\n');
    const action = { label: 'Move it', command: '/move yes' };
    running.answer = resolve;
    this.#context.notices.setStanding({ tone: 'warning', text, action }, () => this.#cancel(running));
    const isAllowed = await promise;
    running.answer = undefined;
    if (isAllowed) this.#show(running, 'Starting');
    return isAllowed;
  }
}

const addressOf = ({ address }: DirectoryEntry): string | undefined => address;
