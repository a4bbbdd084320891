// A window with a person at it. This is the `Surface` that the terminal and the page both draw.
import type { Choice, Clip, ControlRequest } from '@belay/conversation';
import { Alarm, messageOf } from '@belay/wire';
import type { Audience } from '../chat/chat.ts';
import type { Ack } from '../chat/outbox.ts';
import type { Row } from '../commands/columns.ts';
import { type CommandContext, completeCommand, isCommand, runCommand } from '../commands/commands.ts';
import type { Picked } from '../device-files.ts';
import { Links } from '../far/links.ts';
import type { Addresses, Completion, Link, Surface, View } from '../view.ts';
import { Window, type WindowOptions } from '../window.ts';
import { alertFor } from './alerts.ts';
import { Blocks } from './blocks.ts';
import { Cards } from './cards.ts';
import { Composer } from './composer.ts';
import { pendingOf } from './pending.ts';
import { Scrollback } from './scrollback.ts';
import { Unread } from './unread.ts';

/** Trouble is reported again at each retry, so when the reports stop it is over. */
const TROUBLE_MS = 7_000;
const COMPANY: View['aside'] = { tone: 'info', text: 'Another window is open on this conversation.' };

export class ViewModel implements Surface {
  readonly window: Window;
  /** What the keys of the surface do, for `/help`. */
  keys: readonly Row[] = [];
  readonly #options: WindowOptions;
  readonly #listeners = new Set<() => void>();
  readonly #troubleOver: Alarm;
  readonly #unread: Unread;
  #blocks!: Blocks;
  #cards!: Cards;
  #composer: Composer | undefined;
  #links: Links | undefined;
  #view: View | undefined;
  #stale = true;
  #epoch = 0;
  #aside: View['aside'];
  /** The person asked for the aside, so Escape is for closing it. */
  #asked = false;
  #lookedAround = false;
  #quit = false;
  #telling = false;
  #device: string | undefined;
  /** On the engine's clock: the last message before this window came, or else the first since. */
  #workBegan: number | undefined;

  /** Resolves when there is something to show. */
  static async open(options: WindowOptions): Promise<ViewModel> {
    const model = new ViewModel(options);
    await model.window.open();
    model.#unread.watchDevice();
    return model;
  }

  private constructor(options: WindowOptions) {
    this.#options = options;
    this.#troubleOver = new Alarm(options.clock, () => this.#say(undefined));
    this.#unread = new Unread(options, () => this.#changed());
    this.window = new Window(options, { audience: () => this.#audience(), changed: () => this.#changed() });
  }

  get view(): View {
    if (this.#stale || !this.#view) {
      const view = this.#draw();
      this.#view = { ...view, alert: alertFor(this.#view, view, this.#options.clock.now()) };
      this.#stale = false;
    }
    return this.#view;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  type(text: string): void {
    if (this.view.watching) return;
    this.window.chat.pinned = true;
    this.window.chat.drafts.type(text);
  }

  enter({ steer = false }: { readonly steer?: boolean } = {}): void {
    const { chat } = this.window;
    const { watching, draft, editing } = this.view;
    this.#say(undefined);
    if (watching) {
      chat.takeKeyboard();
    } else if (!editing && isCommand(draft)) {
      this.#attempt(runCommand(draft, this.#context(), (text) => chat.drafts.type(text)));
    } else if (this.drop(draft)) {
      // A terminal without bracketed paste types a dropped path.
      if (!this.#aside) chat.drafts.type('');
    } else {
      this.#attempt(this.#composing().send(steer));
    }
  }

  run(command: string): void {
    this.#attempt(runCommand(command, this.#context(), () => {}));
  }

  async complete(text: string): Promise<readonly Completion[]> {
    return completeCommand(text, this.#context());
  }

  drop(pasted: string): boolean {
    const { chat, files } = this.window;
    if (this.view.watching || isCommand(this.view.draft)) return false;
    try {
      const picked = files?.recognise(pasted);
      if (picked) chat.tray.add(picked);
      return picked !== undefined;
    } catch (error) {
      this.#say({ tone: 'warning', text: messageOf(error) });
      return true;
    }
  }

  pasteImage(): void {
    const { chat, files } = this.window;
    if (files && !this.view.watching) this.#attempt(files.clipboardImage().then((image) => chat.tray.add([image])));
  }

  /** Puts files that the device has handed over in the tray. */
  attach(picked: Promise<readonly Picked[]>): void {
    const { tray } = this.window.chat;
    this.#attempt(picked.then((files) => tray.add(files)));
  }

  /** For the conversation that is open now. */
  scrollback(): Scrollback {
    return new Scrollback(this.window.chat, (device) => this.#isOwn(device));
  }

  detach(chip: string): void {
    this.window.chat.tray.remove([chip]);
  }

  answer(question: number, choice: Choice): void {
    if (this.view.question?.id !== question || this.view.question.answered) return;
    this.#attempt(this.window.chat.ask({ kind: 'answer', question, choice }));
  }

  /** Closes the aside, and unlike Escape never does more. */
  dismiss(): void {
    this.#say(undefined);
  }

  escape(): void {
    const asked = this.#aside && this.#asked;
    this.#say(undefined);
    if (asked) return;
    if (this.view.editing) this.#composing().giveUpEdit();
    else this.stop();
  }

  stop(): void {
    const { chat } = this.window;
    const turn = chat.timeline.status.turn?.id;
    const asked = chat.outbox.requests.some((request) => request.kind === 'stop' && request.turn === turn);
    if (turn !== undefined && !asked) this.#attempt(chat.ask({ kind: 'stop', turn }));
  }

  edit(message: string): void {
    if (!this.view.watching) this.#attempt(this.#composing().edit(message));
  }

  withdraw(message: string): void {
    this.#attempt(this.#composing().withdraw(message));
  }

  expand(clip: Clip): Promise<string> {
    return this.window.chat.blobs.whole(clip).catch(() => clip.text);
  }

  links(paths: readonly string[]): Promise<Addresses> {
    this.#links ??= new Links(this.window, this.#options.clock);
    return this.#links.to(paths, this.#workBegan ?? Number.POSITIVE_INFINITY);
  }

  nudge(): void {
    this.window.chat.nudge();
  }

  #composing(): Composer {
    this.#composer ??= new Composer(this.window.chat, this.window.files);
    return this.#composer;
  }

  #audience(): Audience {
    const blocks = new Blocks((device) => this.#isOwn(device));
    this.#blocks = blocks;
    this.#cards = new Cards(() => this.#changed());
    this.#composer = undefined;
    this.#lookedAround = false;
    this.#epoch++;
    return {
      typing: true,
      gapless: false,
      restart: (entries, older) => {
        if (blocks.all.length > 0 || older) this.#epoch++;
        blocks.restart(entries, older);
        this.#workBegan ??= entries.findLast(({ kind }) => kind === 'message')?.at;
      },
      add: (entry) => {
        blocks.add(entry);
        this.#workBegan ??= entry.at;
      },
      bounced: (request, ack) => this.#say({ tone: 'warning', text: explain(request, ack) }),
      trouble: (text) => {
        this.#say({ tone: 'warning', text });
        this.#troubleOver.set(TROUBLE_MS);
      },
    };
  }

  #context(): CommandContext {
    return {
      window: this.window,
      view: this.view,
      keys: this.keys,
      shownWeight: this.#blocks.weight,
      say: (text) => this.#say({ tone: 'info', text }, true),
      quit: () => {
        this.#quit = true;
        this.#changed();
      },
    };
  }

  #draw(): View {
    const { chat, link } = this.window;
    const { status } = chat.timeline;
    const { about } = chat.replica;
    const holder = link.state.state === 'connected' ? chat.seat.holder : undefined;
    const folder = about.workspace.split('/').findLast(Boolean) ?? '/';
    const blocks = this.#blocks.all;
    this.#lookAround();
    return {
      place: this.#options.transport.machine ? `${this.#options.transport.machine}:${folder}` : folder,
      link: this.#link(),
      epoch: this.#epoch,
      blocks,
      older: this.#blocks.older,
      turn: status.turn && { since: link.localTime(status.turn.at) },
      question: this.#cards.current(chat, (at) => link.localTime(at)),
      pending: pendingOf(chat, this.#composer?.preparing ?? [], blocks, (device) => this.#isOwn(device)),
      held: status.held,
      draft: chat.drafts.own.text,
      tray: chat.tray.chips,
      editing: this.#composer?.editing,
      watching: holder && {
        from: this.#isOwn(holder.device.id) ? 'another window' : holder.device.name,
        draft: chat.drafts.textOf(holder.draft),
      },
      model: status.chosenModel ?? status.model,
      usage: status.usage,
      notes: this.#unread.counts,
      aside: this.#aside,
      ended: link.state.state === 'ended' ? { sentence: link.state.why?.message } : this.#quit ? {} : undefined,
    };
  }

  #link(): Link {
    const { state, roundTrip } = this.window.link;
    const machine = this.#options.transport.machine ?? 'the engine';
    if (state.state === 'connected') return { state: 'connected', roundTrip };
    if (state.state !== 'reconnecting') return { state: 'connecting', machine };
    return { state: 'reconnecting', machine, since: state.since, why: state.why?.message };
  }

  /** Says once that another window is open, and takes it back if that turns out to be a dead one. */
  #lookAround(): void {
    const { joined, others } = this.window.chat.seat;
    if (joined && !this.#lookedAround && others.length > 0) this.#aside ??= COMPANY;
    if (this.#aside === COMPANY && (others.length === 0 || this.window.chat.seat.holder)) this.#aside = undefined;
    this.#lookedAround ||= joined;
  }

  #isOwn(device: string): boolean {
    this.#device = this.window.link.greeting?.welcome.device ?? this.#device;
    return device === (this.#device ?? device);
  }

  #attempt(work: Promise<unknown>): void {
    this.#changed();
    work.catch((error: unknown) => this.#say({ tone: 'warning', text: messageOf(error) }));
  }

  #say(aside: View['aside'], asked = false): void {
    this.#troubleOver.clear();
    this.#aside = aside;
    this.#asked = asked;
    this.#changed();
  }

  /** Any number of changes in one task make one call to each listener. */
  #changed(): void {
    this.#unread.follow(this.window.link);
    this.#stale = true;
    if (this.#telling) return;
    this.#telling = true;
    queueMicrotask(() => {
      this.#telling = false;
      for (const listener of this.#listeners) listener();
    });
  }
}

function explain(request: ControlRequest, { outcome, sentence }: Ack): string {
  if (outcome === 'repeat') return 'This text was already sent from another window. Enter sends it again.';
  if (outcome !== 'late') return sentence ?? 'The engine refused that.';
  return request.kind === 'message'
    ? 'That message had already started, so your edit is back in the composer.'
    : 'That message had already started, so it was not withdrawn.';
}
