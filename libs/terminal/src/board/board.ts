// The board in a terminal: takes the screen, routes keys to the current pane, and paints when a list has changed.
import {
  type BoardDrafts,
  type BoardRow,
  type ConversationList,
  listRows,
  STATES,
  WaitingElsewhere,
} from '@belay/client/board';
import { Alarm, type Clock, messageOf, systemClock } from '@belay/wire';
import type { Key } from '../input/keys.ts';
import { BLANK, dim, type Row, span } from '../rows/row.ts';
import { wrapProse } from '../rows/wrap.ts';
import { Screen } from '../tty/screen.ts';
import { Tty, type TtyOptions } from '../tty/tty.ts';
import { FrameTime } from '../window/frame-time.ts';
import { ListPane } from './list-pane.ts';
import { type BoardActions, type BoardMachines, drawKeys, type Pane } from './pane.ts';

export type { BoardMachines };

/** `back` returns to the window that the board was opened from, if there is one. */
export type BoardChoice = BoardRow | 'back' | 'quit';

/** How long the end of the program waits for requests that are on their way. After that they stay in the outbox. */
const FINISH_MS = 2_000;

/** A board can be shown many times, and keeps what was typed into it. */
export class Board implements BoardActions {
  readonly machines: BoardMachines;
  readonly clock: Clock = systemClock;
  /** The window that is open behind the board, if any. */
  behind: Pick<TtyOptions, 'suspendWith'> | undefined;
  readonly #tty = new Tty({
    isFullScreen: true,
    suspendWith: (suspend) => (this.behind?.suspendWith ? this.behind.suspendWith(suspend) : suspend()),
  });
  readonly #screen = new Screen(this.#tty);
  readonly #tick = new Alarm(this.clock, () => this.changed());
  readonly #drafts: BoardDrafts;
  /** Each pane with its text as last stored. Another board's later text is replaced only by typing here. */
  readonly #kept = new Map<string, { readonly pane: Pane; stored: string }>();
  readonly #attempts = new Set<Promise<unknown>>();
  readonly #givenBack: string[] = [];
  #list = this.#createList();
  #pane: Pane = this.#list;
  #rows: readonly BoardRow[] | undefined;
  #sentence: string | undefined;
  #nextPaint: NodeJS.Immediate | undefined;
  /** Set while the board is on screen. */
  #choose: ((choice: BoardChoice) => void) | undefined;

  constructor(machines: BoardMachines, drafts: BoardDrafts) {
    this.#drafts = drafts;
    this.machines = machines;
    machines.subscribe(() => {
      this.#rows = undefined;
      this.changed();
    });
  }

  get rows(): readonly BoardRow[] {
    this.#rows ??= listRows(this.machines.lists, this.clock.now());
    return this.#rows;
  }

  async run(): Promise<BoardChoice> {
    const { promise, resolve } = Promise.withResolvers<BoardChoice>();
    const waiting = this.#ringForQuestions();
    this.#choose = resolve;
    this.#list = this.#createList();
    this.show();
    try {
      this.#tty.open({
        input: (key) => this.#input(key),
        focused: () => this.#noteActivity(),
        redraw: () => this.changed(),
        leaving: () => {
          this.#screen.erase();
          this.#pane.hide?.();
        },
        hangUp: () => resolve('quit'),
      });
      this.#paint();
      return await promise;
    } finally {
      this.#choose = undefined;
      waiting.close();
      this.#tick.clear();
      this.#tty.close();
    }
  }

  /** Call once, at the end. Returns the text that removals left with nowhere to go, and any failure unseen. */
  async finish(): Promise<{ readonly unsent: readonly string[]; readonly failure?: string }> {
    const timeout = Promise.withResolvers<void>();
    const cancel = this.clock.after(FINISH_MS, timeout.resolve);
    await Promise.race([Promise.all(this.#attempts), timeout.promise]).finally(cancel);
    return { unsent: this.#givenBack.filter((text) => text.trim() !== ''), failure: this.#sentence };
  }

  show(pane: Pane = this.#list): void {
    this.#pane.hide?.();
    this.#pane = pane;
    this.changed();
  }

  keep<T extends Pane>(name: string, create: () => T): T {
    const kept = this.#kept.get(name);
    if (kept) return kept.pane as T;
    const [pane, stored] = [create(), this.#drafts.get(name)];
    pane.restoreText?.(stored);
    this.#kept.set(name, { pane, stored });
    return pane;
  }

  say(sentence: string): void {
    this.#sentence = sentence;
    this.changed();
  }

  attempt(work: Promise<unknown>): void {
    const attempt = work
      .catch((error: unknown) => this.say(messageOf(error)))
      .finally(() => {
        this.#attempts.delete(attempt);
        this.changed();
      });
    this.#attempts.add(attempt);
  }

  giveBack(text: string): void {
    this.#givenBack.push(text);
  }

  open(row: BoardRow): void {
    this.#choose?.(row);
  }

  connect(list: ConversationList): void {
    this.attempt(this.#tty.lend(() => this.machines.connect(list)));
  }

  /** Schedules a paint. All the changes in one turn of the event loop share a frame. */
  changed(): void {
    this.#storeDrafts();
    if (this.#choose) this.#nextPaint ??= setImmediate(() => this.#paint());
  }

  #storeDrafts(): void {
    for (const [name, kept] of this.#kept) {
      const { unsentText = '' } = kept.pane;
      if (unsentText === kept.stored) continue;
      kept.stored = unsentText;
      this.attempt(this.#drafts.set(name, unsentText));
    }
  }

  #createList(): Pane {
    return new ListPane(this, () => this.#choose?.('back'));
  }

  #ringForQuestions(): WaitingElsewhere {
    let rung: unknown;
    const waiting: WaitingElsewhere = new WaitingElsewhere(this.machines, {
      clock: this.clock,
      shown: () => undefined,
      changed: () => {
        const { alert } = waiting.current;
        if (alert && alert !== rung) this.#tty.alert(alert.text);
        rung = alert;
      },
    });
    return waiting;
  }

  #input(key: Key): void {
    this.#sentence = undefined;
    this.#noteActivity();
    if (key.name === 'ctrl+z') this.#tty.suspend();
    else if (key.name === 'ctrl+c' || (key.name === 'ctrl+d' && this.#pane === this.#list)) this.#choose?.('quit');
    else if (key.name === 'ctrl+t') this.#choose?.('back');
    else this.#pane.press(key);
    this.changed();
  }

  #noteActivity(): void {
    for (const { engine } of this.machines.lists) engine?.noteActivity();
  }

  #paint(): void {
    clearImmediate(this.#nextPaint);
    this.#nextPaint = undefined;
    if (!this.#choose || this.#tty.lent) return;
    const { width, height } = this.#screen;
    const time = new FrameTime(this.clock.now());
    const counts = this.#countStates();
    const sentence = this.#sentence ? wrapProse(this.#sentence, width, [span('! ', 'yellow')]) : [];
    const foot = [...sentence, ...drawKeys(this.#pane.keys, width)];
    const room = Math.max(1, height - foot.length - 1);
    const { rows, cursor } = this.#pane.draw({ width, height: room, time });
    const head: Row = [span('belay board', 'bold'), ...counts.map((count) => dim(` · ${count}`))];
    this.#screen.paint({
      live: [head, ...Array.from({ length: room }, (_, index) => rows[index] ?? BLANK), ...foot].slice(0, height),
      cursor: cursor && cursor.row < room ? { ...cursor, row: cursor.row + 1 } : undefined,
    });
    this.#tty.setTitle([...counts, 'belay board'].join(' · '));
    if (time.staleIn === undefined) this.#tick.clear();
    else this.#tick.set(time.staleIn);
  }

  /** Such as "2 waiting". Only what is live is counted. */
  #countStates(): string[] {
    const byState = Map.groupBy(this.rows, ({ state, list }) => (list.isLive ? state : 'idle'));
    return STATES.flatMap((state) =>
      state !== 'idle' && byState.has(state) ? `${byState.get(state)?.length} ${state}` : [],
    );
  }
}
