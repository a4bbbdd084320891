// A running terminal window: routes keys, follows the view, and paints when either has changed something.
import { type Block, Grammars, type Surface, type View } from '@belay/client';
import { Alarm, type Clock, systemClock } from '@belay/wire';
import { AnswerKeys } from './answer-keys.ts';
import { Composer } from './composer.ts';
import { deskOf } from './desk/desk.ts';
import type { Key } from './keys.ts';
import { Layout } from './layout.ts';
import { Linker } from './linker.ts';
import { Moment } from './moment.ts';
import { CLOSING_KEYS, isFoldable, Pager } from './pager.ts';
import { Screen } from './screen.ts';
import { Transcript } from './transcript.ts';
import { Tty, type TtyOptions } from './tty.ts';

export interface TerminalOptions extends TtyOptions {
  /** A few dim lines above the conversation. */
  readonly banner?: string;
  readonly clock?: Clock;
  /** For the editor and the clipboard. This process's own, unless given. */
  readonly environment?: NodeJS.ProcessEnv;
  /** For another user of the terminal. The window opens once this resolves, and calls it with nothing as it closes. */
  share?(window: SharedTerminal | undefined): Promise<void>;
}

/** What a window does for something else that needs its terminal, such as ssh. */
export interface SharedTerminal {
  /** Runs `work` with the terminal to itself. Undefined if the signal aborts first. */
  stepAside<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined>;
  /** Shows a line under the composer, until it is called with nothing. */
  say(line: string | undefined): void;
}

const HINT_MS = 2000;
/** Words meant for the composer must not go to a password prompt, so it waits for a pause this long. */
const TYPING_PAUSE_MS = 1000;
/** While text streams, its next frame moves the spinner too. */
const TICK_SLACK_MS = 60;
const FILTERED_HINT = 'control characters were left out of the paste';
const QUIT_HINT = 'ctrl-c again closes this window';

/** Draws the surface until its view has ended, and then gives the terminal back. */
export async function runTerminal(surface: Surface, options: TerminalOptions = {}): Promise<void> {
  const window = new TerminalWindow(surface, options);
  if (options.share) await options.share(window);
  await window.run().finally(() => void options.share?.(undefined));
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
  readonly #layout: Layout;
  readonly #tick: Alarm;
  readonly #hintEnd: Alarm;
  readonly #ended = Promise.withResolvers<void>();
  #pager: Pager | undefined;
  #hint: string | undefined;
  #progress: string | undefined;
  #typedAt = Number.NEGATIVE_INFINITY;
  #alert: View['alert'];
  #nextPaint: NodeJS.Immediate | undefined;
  #closed = false;

  constructor(surface: Surface, options: TerminalOptions) {
    const changed = (): void => this.#changed();
    this.#surface = surface;
    this.#clock = options.clock ?? systemClock;
    this.#tty = new Tty(options, {
      input: (key) => this.#input(key),
      redraw: changed,
      leaving: () => {
        this.#closePager();
        this.#screen.erase();
        this.#answerKeys.showing(undefined);
      },
      hangUp: () => surface.run('/quit'),
    });
    this.#tty.onFocus = () => surface.nudge();
    this.#screen = new Screen(this.#tty);
    surface.desk = deskOf(this.#tty, options.environment ?? process.env);
    this.#grammars = new Grammars(this.#tty.colour, changed);
    this.#composer = new Composer(surface, this.#tty, changed);
    const seen = (block: Block): void => {
      if (block.kind === 'message' && !block.text.whole) this.#composer.remember(block.text.text);
    };
    this.#transcript = new Transcript(this.#grammars, seen, new Linker(surface, changed));
    this.#answerKeys = new AnswerKeys(surface, this.#clock, changed);
    this.#layout = new Layout(this.#transcript, this.#composer, options.banner);
    this.#tick = new Alarm(this.#clock, changed);
    this.#hintEnd = new Alarm(this.#clock, () => this.#say(undefined));
    this.#alert = surface.view.alert;
  }

  async run(): Promise<void> {
    const unsubscribe = this.#surface.subscribe(() => this.#follow());
    try {
      this.#tty.open();
      this.#follow();
      this.#paint();
      await this.#ended.promise;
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

  async stepAside<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
    this.#tty.alert('a login is waiting');
    const untilPause = (): number => this.#typedAt + TYPING_PAUSE_MS - this.#clock.now();
    do
      await new Promise<void>((resolve) =>
        this.#clock.after(this.#tty.lent ? TYPING_PAUSE_MS : Math.max(0, untilPause()), resolve),
      );
    while ((untilPause() > 0 || this.#tty.lent) && !signal.aborted);
    return signal.aborted || this.#closed ? undefined : this.#tty.lend(work);
  }

  say(line: string | undefined): void {
    this.#progress = line;
    this.#changed();
  }

  #follow(): void {
    const { view } = this.#surface;
    this.#transcript.follow(view);
    this.#composer.follow(view);
    if (view.alert && view.alert !== this.#alert) this.#tty.alert(view.alert.text);
    this.#alert = view.alert;
    if (view.ended) this.#ended.resolve();
    this.#changed();
  }

  /** Everything that arrives in one turn of the event loop shares a frame, and nothing waits longer than that. */
  #changed(): void {
    if (!this.#closed) this.#nextPaint ??= setImmediate(() => this.#paint());
  }

  #paint(): void {
    clearImmediate(this.#nextPaint);
    this.#nextPaint = undefined;
    if (this.#tty.lent) return;
    const { view } = this.#surface;
    this.#answerKeys.showing(this.#pager || view.question?.answered ? undefined : view.question?.id);
    const moment = new Moment(this.#clock.now());
    const { width, height } = this.#screen;
    const { arming } = this.#answerKeys;
    const hint = this.#hint ?? this.#progress;
    if (this.#pager) this.#pager.paint();
    else this.#screen.paint(this.#layout.draw({ view, moment, arming, hint, width, height }));
    if (moment.staleIn === undefined) this.#tick.clear();
    else this.#tick.set(moment.staleIn + TICK_SLACK_MS);
  }

  #input(key: Key): void {
    this.#surface.nudge();
    this.#typedAt = this.#clock.now();
    const leaving = this.#hint === QUIT_HINT;
    this.#say(key.filtered ? FILTERED_HINT : undefined);
    if (key.name === 'ctrl+z') this.#tty.suspend();
    else if (this.#pager && CLOSING_KEYS.includes(key.name)) this.#closePager();
    else if (this.#pager) this.#pager.press(key);
    else if (key.name === 'ctrl+c' && leaving) this.#surface.run('/quit');
    else for (const meant of this.#answerKeys.press(key)) this.#press(meant);
  }

  #press(key: Key): void {
    const { view } = this.#surface;
    if (key.name === 'ctrl+c') {
      if (view.turn) this.#surface.stop();
      this.#say(QUIT_HINT);
    } else if (key.name === 'ctrl+d' && (view.draft === '' || view.watching)) this.#surface.run('/quit');
    else if (key.name === 'ctrl+o') this.#openPager();
    else if (key.name === 'ctrl+l') {
      this.#screen.erase();
      this.#layout.restart();
      this.#transcript.follow(view);
    } else this.#composer.press(key);
  }

  #say(hint: string | undefined): void {
    this.#hint = hint;
    if (hint) this.#hintEnd.set(HINT_MS);
    else this.#hintEnd.clear();
    this.#changed();
  }

  #openPager(): void {
    const block = this.#surface.view.blocks.findLast(isFoldable);
    if (!block) {
      this.#say('nothing is folded');
      return;
    }
    // With no live rows left behind, a resize while the pager is up has nothing of ours to rewrap.
    this.#screen.erase();
    this.#pager = new Pager(this.#surface, this.#tty, block, () => this.#changed());
  }

  #closePager(): void {
    this.#pager?.close();
    this.#pager = undefined;
  }
}
