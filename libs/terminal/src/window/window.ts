// A running terminal window: routes keys, follows the view, and paints when either has changed something.
import { type Block, Grammars, type HostActions, type Match, type Surface, type View } from '@belay/client';
import { Alarm, type Clock, systemClock } from '@belay/wire';
import { Composer } from '../composer/composer.ts';
import { createHostActions } from '../host/host-actions.ts';
import { AnswerKeys } from '../input/answer-keys.ts';
import { FormKeys } from '../input/form-keys.ts';
import type { Key } from '../input/keys.ts';
import { ReviewLayer } from '../review/review-layer.ts';
import { CLOSING_KEYS, isFoldable, Pager } from '../transcript/pager.ts';
import { PathLinker } from '../transcript/path-linker.ts';
import { PrintedBlocks } from '../transcript/printed-blocks.ts';
import { Transcript } from '../transcript/transcript.ts';
import { Screen } from '../tty/screen.ts';
import { Tty, type TtyOptions } from '../tty/tty.ts';
import { FrameTime } from './frame-time.ts';
import { GUEST_KEYS } from './guest.ts';
import { Layout } from './layout.ts';
import { formatTitle } from './status-line.ts';

export interface TerminalOptions extends TtyOptions {
  /** A few dim lines above the conversation. */
  readonly banner?: string;
  /** Holds what is in the scrollback, from one window to the next, while they follow a conversation's moves. */
  readonly scrollback?: { printed?: PrintedBlocks };
  readonly clock?: Clock;
  /** Shares the terminal with other code. It is awaited before the window opens, and gets undefined at the close. */
  share?(window: SharedTerminal | undefined): Promise<void>;
  /** Shows the board, which takes the terminal until it resolves. */
  showBoard?(): Promise<void>;
}

/** What a window offers to other code that needs its terminal, such as an ssh password prompt. */
export interface SharedTerminal {
  /** Runs `work` with sole use of the terminal. Resolves with undefined if the signal aborts first. */
  borrow<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined>;
  /** Shows a line under the composer. Undefined removes the line. */
  say(line: string | undefined): void;
}

const CURSOR_HOME = '\x1b[H';
const HINT_MS = 2000;
/** A password prompt waits for this long a pause in typing, so that words meant for the composer do not go to it. */
const TYPING_PAUSE_MS = 1000;
/** The spinner's timer is this much late, so that while text streams its frames move the spinner at no extra cost. */
const TICK_SLACK_MS = 60;
const FILTERED_HINT = 'control characters were left out of the paste';
const QUIT_HINT = 'ctrl-c again closes this window';

interface TerminalSurface {
  /** What to open the view model with. */
  readonly host: HostActions;
  /** Lets `work` print and read lines below the transcript, where they can be scrolled. */
  lend(work: () => Promise<void>): Promise<void>;
  /** Draws the surface until its view has ended, and then restores the terminal. */
  run(surface: Surface): Promise<void>;
}

/** The terminal is left untouched until `run` is called. */
export function createTerminal(options: TerminalOptions = {}): TerminalSurface {
  const tty = new Tty(options);
  const { showBoard } = options;
  let window: TerminalWindow | undefined;
  return {
    host: {
      ...createHostActions(tty),
      showBoard: showBoard && (async () => window?.giveWayTo(showBoard)),
      clearScreen: () => window?.clearScreen(),
      showMatch: (match, label) => window?.showMatch(match, label),
    },
    lend: async (work) => window?.giveWayTo(work),
    async run(surface): Promise<void> {
      window = new TerminalWindow(surface, tty, options);
      if (options.share) await options.share(window);
      await window.run().finally(() => void options.share?.(undefined));
    },
  };
}

class TerminalWindow implements SharedTerminal {
  readonly #surface: Surface;
  readonly #clock: Clock;
  readonly #tty: Tty;
  readonly #screen: Screen;
  readonly #grammars: Grammars;
  readonly #transcript: Transcript;
  readonly #composer: Composer;
  readonly #answerKeys: AnswerKeys;
  readonly #formKeys: FormKeys;
  readonly #layout: Layout;
  readonly #reviewLayer: ReviewLayer;
  readonly #tick: Alarm;
  readonly #hintEnd: Alarm;
  readonly #ended = Promise.withResolvers<void>();
  #pager: Pick<Pager, 'press' | 'paint' | 'close'> | undefined;
  #hint: string | undefined;
  #progress: string | undefined;
  #typedAt = Number.NEGATIVE_INFINITY;
  /** The alerts that have been rung, or were there when the window opened. */
  readonly #rung = new WeakSet<object>();
  #board: Promise<unknown> | undefined;
  #nextPaint: NodeJS.Immediate | undefined;
  #closed = false;

  constructor(surface: Surface, tty: Tty, options: TerminalOptions) {
    const changed = (): void => this.#changed();
    this.#surface = surface;
    this.#clock = options.clock ?? systemClock;
    this.#tty = tty;
    this.#screen = new Screen(tty);
    this.#grammars = new Grammars(this.#tty.colour, changed);
    this.#composer = new Composer(surface, this.#tty, changed);
    const seen = (block: Block): void => {
      if (block.kind === 'message' && !block.text.whole) this.#composer.remember(block.text.text);
    };
    const { scrollback = {} } = options;
    scrollback.printed ??= new PrintedBlocks();
    this.#transcript = new Transcript(this.#grammars, seen, new PathLinker(surface, changed), scrollback.printed);
    this.#answerKeys = new AnswerKeys(surface, this.#clock, changed);
    this.#formKeys = new FormKeys(surface, this.#clock, changed);
    this.#layout = new Layout(this.#transcript, this.#composer, options.banner);
    this.#reviewLayer = new ReviewLayer(surface, options, {
      giveWayTo: (show) => this.giveWayTo(show),
      say: (line) => this.#showHint(line),
    });
    this.#tick = new Alarm(this.#clock, changed);
    this.#hintEnd = new Alarm(this.#clock, () => this.#showHint(undefined));
    if (surface.view.alert) this.#rung.add(surface.view.alert);
  }

  async run(): Promise<void> {
    const unsubscribe = this.#surface.subscribe(() => this.#follow());
    try {
      this.#tty.open({
        input: (key) => this.#input(key),
        focused: () => this.#surface.noteActivity(),
        redraw: () => this.#changed(),
        leaving: () => {
          this.#closePager();
          this.#screen.erase();
          this.#answerKeys.showing(undefined);
          this.#formKeys.showing(undefined);
        },
        hangUp: () => this.#surface.run('/quit'),
      });
      this.#follow();
      this.#paint();
      await this.#ended.promise;
      await this.#board;
      this.#closePager();
      this.#grammars.stopWaiting();
      this.#screen.paint(this.#layout.drawLast(this.#screen.width));
    } finally {
      this.#closed = true;
      unsubscribe();
      clearImmediate(this.#nextPaint);
      this.#tick.clear();
      this.#hintEnd.clear();
      this.#tty.close();
    }
  }

  async borrow<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
    if (!this.#tty.focused) this.#tty.alert('a login is waiting');
    const untilPause = (): number => this.#typedAt + TYPING_PAUSE_MS - this.#clock.now();
    do
      await new Promise<void>((resolve) =>
        this.#clock.after(this.#tty.lent ? TYPING_PAUSE_MS : Math.max(0, untilPause()), resolve),
      );
    while ((untilPause() > 0 || this.#tty.lent) && !signal.aborted);
    return signal.aborted || this.#closed ? undefined : this.#tty.lend(work);
  }

  /** The window stays open behind the board. If it ends meanwhile, it closes once the board has. */
  async giveWayTo(showBoard: () => Promise<void>): Promise<void> {
    if (this.#tty.lent || this.#closed) return;
    const shown = this.#tty.lend(showBoard, { switchesScreenItself: true });
    this.#board = shown.catch(() => {});
    await shown;
  }

  async showMatch(match: Match, label: string): Promise<void> {
    const { MatchPager } = await import('../transcript/match-pager.ts');
    if (this.#tty.lent || this.#closed) return;
    this.#closePager();
    this.#screen.erase();
    this.#pager = new MatchPager(this.#surface, this.#tty, match, label, () => this.#changed());
    this.#changed();
  }

  clearScreen(): void {
    if (this.#tty.lent || this.#closed) return;
    this.#screen.erase();
    // Scrolling the rows away keeps them in the scrollback, which not every terminal does for an erased screen.
    this.#tty.write(`${'\n'.repeat(this.#screen.height - 1)}${CURSOR_HOME}`);
  }

  say(line: string | undefined): void {
    this.#progress = line;
    this.#changed();
  }

  #follow(): void {
    const { view } = this.#surface;
    this.#transcript.follow(view);
    this.#composer.follow(view);
    this.#ring(view.alert, !this.#tty.focused);
    // What happens elsewhere is not on screen, so it rings in a focused window too.
    this.#ring(view.elsewhere?.alert, true);
    if (view.ended) this.#ended.resolve();
    this.#reviewLayer.follow(view);
    this.#changed();
  }

  #ring(alert: View['alert'], isAudible: boolean): void {
    if (!alert || this.#rung.has(alert)) return;
    this.#rung.add(alert);
    if (isAudible) this.#tty.alert(alert.text);
  }

  /** Schedules a paint. All the changes in one turn of the event loop share a frame. */
  #changed(): void {
    if (!this.#closed) this.#nextPaint ??= setImmediate(() => this.#paint());
  }

  #paint(): void {
    clearImmediate(this.#nextPaint);
    this.#nextPaint = undefined;
    if (this.#tty.lent) return;
    const { view } = this.#surface;
    const question = this.#pager || view.guest ? undefined : view.question;
    this.#answerKeys.showing(question?.answered || question?.fields ? undefined : question?.id);
    this.#formKeys.showing(question);
    this.#tty.setTitle(formatTitle(view));
    const time = new FrameTime(this.#clock.now());
    const { width, height } = this.#screen;
    const { answerState } = this.#answerKeys;
    const hint = this.#hint ?? this.#progress;
    if (this.#pager) this.#pager.paint();
    else
      this.#screen.paint(this.#layout.draw({ view, time, answerState, formKeys: this.#formKeys, hint, width, height }));
    if (time.staleIn === undefined) this.#tick.clear();
    else this.#tick.set(time.staleIn + TICK_SLACK_MS);
  }

  #input(key: Key): void {
    this.#surface.noteActivity();
    this.#typedAt = this.#clock.now();
    const leaving = this.#hint === QUIT_HINT;
    this.#showHint(key.filtered ? FILTERED_HINT : undefined);
    if (key.name === 'ctrl+z') this.#tty.suspend();
    else if (this.#pager && CLOSING_KEYS.includes(key.name)) this.#closePager();
    else if (this.#pager) this.#pager.press(key);
    else if (this.#surface.view.guest) this.#pressAsGuest(key);
    else if (key.name === 'ctrl+c' && leaving) this.#surface.run('/quit');
    else {
      const notForForm = this.#formKeys.press(key);
      for (const each of notForForm.flatMap((other) => this.#answerKeys.press(other))) this.#press(each);
    }
  }

  #press(key: Key): void {
    const { view } = this.#surface;
    if (key.name === 'ctrl+c') {
      if (view.turn) this.#surface.stop();
      this.#showHint(QUIT_HINT);
    } else if (key.name === 'ctrl+d' && (view.draft === '' || view.watching)) this.#surface.run('/quit');
    else if (key.name === 'ctrl+t') this.#surface.run('/board');
    else if (key.name === 'ctrl+r') this.#surface.run('/diff last');
    else if (key.name === 'ctrl+p' && view.ports?.some(({ canOpen }) => canOpen)) this.#surface.run('/ports open');
    else if (key.name === 'ctrl+o') this.#openPager();
    else if (key.name === 'ctrl+l') {
      this.#screen.erase();
      this.#layout.restart();
      this.#transcript.follow(view);
    } else this.#composer.press(key);
  }

  #pressAsGuest(key: Key): void {
    const command = GUEST_KEYS.get(key.name) ?? GUEST_KEYS.get(key.text);
    if (command) this.#surface.run(command);
    else if (key.name === 'ctrl+o' || key.name === 'ctrl+l') this.#press(key);
    else this.#showHint('a guest can only read');
  }

  #showHint(hint: string | undefined): void {
    this.#hint = hint;
    if (hint) this.#hintEnd.set(HINT_MS);
    else this.#hintEnd.clear();
    this.#changed();
  }

  #openPager(): void {
    const block = this.#surface.view.blocks.findLast(isFoldable);
    if (!block) {
      this.#showHint('nothing is folded');
      return;
    }
    // The live rows are erased first, so that a resize while the pager is open cannot rewrap them.
    this.#screen.erase();
    this.#pager = new Pager(this.#surface, this.#tty, block, () => this.#changed());
  }

  #closePager(): void {
    this.#pager?.close();
    this.#pager = undefined;
  }
}
