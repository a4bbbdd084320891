// A window with a person at it. This is the `Surface` that the terminal and the page both draw.
import type { Choice, Clip } from '@belay/conversation';
import { messageOf } from '@belay/wire';
import type { Audience } from '../chat/audience.ts';
import type { Row } from '../commands/columns.ts';
import type { CommandContext, Origin } from '../commands/command.ts';
import { isCommand, runCommand } from '../commands/commands.ts';
import { complete } from '../commands/completion.ts';
import type { Picked } from '../device-files.ts';
import { Links } from '../far/links.ts';
import { salvage } from '../salvage.ts';
import type { Addresses, Completion, Desk, Surface, View } from '../view.ts';
import { Window, type WindowOptions } from '../window.ts';
import { alertFor } from './alerts.ts';
import { Asides } from './asides.ts';
import { Blocks } from './blocks.ts';
import { Cards } from './cards.ts';
import { Composer } from './composer.ts';
import { KeyboardGrace } from './keyboard-grace.ts';
import { pendingOf } from './pending.ts';
import { Scrollback } from './scrollback.ts';
import { standingOf } from './standing.ts';
import { Unread } from './unread.ts';

export class ViewModel implements Surface {
  readonly window: Window;
  /** What the keys of the surface do, for `/help`. */
  keys: readonly Row[] = [];
  desk: Desk = {};
  readonly #options: WindowOptions;
  readonly #listeners = new Set<() => void>();
  readonly #asides: Asides;
  readonly #unread: Unread;
  readonly #grace: KeyboardGrace;
  #blocks!: Blocks;
  #cards!: Cards;
  #composer: Composer | undefined;
  #links: Links | undefined;
  #view: View | undefined;
  #stale = true;
  #epoch = 0;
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
    this.#asides = new Asides(options.clock, () => this.#changed());
    this.#unread = new Unread(options, () => this.#changed());
    this.#grace = new KeyboardGrace(options.clock, () => this.#changed());
    this.window = new Window(options, {
      audience: () => this.#audience(),
      stranded: (chat, replicas, why) =>
        this.#attempt(salvage(chat, replicas).then((ids) => this.#asides.salvaged(ids, why))),
      changed: () => this.#changed(),
    });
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
    if (this.#ignoresKeys) return;
    this.#grace.extend();
    this.window.chat.pinned = true;
    this.window.chat.drafts.type(text);
  }

  enter({ steer = false }: { readonly steer?: boolean } = {}): void {
    const { chat } = this.window;
    const { watching, draft } = this.view;
    this.#asides.clear();
    if (watching) {
      chat.takeKeyboard();
    } else if (isCommand(draft)) {
      const origin: Origin = {
        type: (text) => chat.drafts.type(text),
        send: (instead) => this.#composing().send(false, instead),
      };
      this.#attempt(runCommand(draft, this.#context(), origin));
    } else if (this.drop(draft)) {
      // A terminal without bracketed paste types a dropped path.
      if (!this.#asides.said) chat.drafts.type('');
    } else {
      this.#attempt(this.#composing().send(steer));
    }
  }

  run(command: string): void {
    const send: Origin['send'] = async ({ text = command, task }) => {
      await this.window.chat.ask({ kind: 'message', text, task });
    };
    this.#attempt(runCommand(command, this.#context(), { send }));
  }

  complete(text: string): Promise<readonly Completion[]> {
    return complete(text, this.#context());
  }

  drop(pasted: string): boolean {
    const { chat, files } = this.window;
    if (this.#ignoresKeys || isCommand(this.view.draft)) return false;
    try {
      const picked = files?.recognise(pasted);
      if (picked) chat.tray.add(picked);
      return picked !== undefined;
    } catch (error) {
      this.#asides.warn(messageOf(error));
      return true;
    }
  }

  pasteImage(): void {
    const { chat, files } = this.window;
    if (files && !this.#ignoresKeys) this.#attempt(files.clipboardImage().then((image) => chat.tray.add([image])));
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
    const { chat } = this.window;
    const since = chat.timeline.status.questions.find(({ id }) => id === question)?.at;
    this.#attempt(chat.ask({ kind: 'answer', question, choice, since }));
  }

  /** Closes the aside, and unlike Escape never does more. */
  dismiss(): void {
    this.#asides.clear();
  }

  escape(): void {
    const { asked } = this.#asides;
    this.#asides.clear();
    if (asked) return;
    const { editing, watching } = this.view;
    if (editing && !watching) this.giveUpEdit();
    else this.stop();
  }

  /** Lets the message that is being edited run as it was. */
  giveUpEdit(): void {
    const { editing } = this.view;
    if (editing) this.#attempt(this.#composing().giveUpEdit(editing));
  }

  stop(): void {
    const { chat } = this.window;
    const { id: turn, at: since } = chat.timeline.status.turn ?? {};
    const asked = chat.outbox.requests.some((request) => request.kind === 'stop' && request.turn === turn);
    if (turn !== undefined && !asked) this.#attempt(chat.ask({ kind: 'stop', turn, since }));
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

  get #ignoresKeys(): boolean {
    const { watching } = this.view;
    return watching !== undefined && !watching.keepsKeys;
  }

  #composing(): Composer {
    this.#composer ??= new Composer(this.window.chat, this.window.files, (what) => this.#asides.kept(what));
    return this.#composer;
  }

  #audience(): Audience {
    const blocks = new Blocks((device) => this.#isOwn(device), {
      expand: (clip) => this.expand(clip),
      changed: () => this.#changed(),
    });
    this.#blocks = blocks;
    this.#cards = new Cards(() => this.#changed());
    this.#composer = this.#links = undefined;
    this.#asides.arrived();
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
      bounced: (request, ack) => this.#asides.bounced(request, ack),
      trouble: (text) => this.#asides.trouble(text),
    };
  }

  #context(): CommandContext {
    return {
      window: this.window,
      view: this.view,
      keys: this.keys,
      desk: this.desk,
      shownWeight: this.#blocks.weight,
      say: (text) => this.#asides.answer(text),
      quit: () => {
        this.#quit = true;
        this.#changed();
      },
    };
  }

  #draw(): View {
    const { chat, link } = this.window;
    const holder = link.state.state === 'connected' ? chat.seat.holder : undefined;
    const blocks = this.#blocks.all;
    this.#grace.follow(holder !== undefined && !this.#quit);
    return {
      ...standingOf(this.window, this.#options.transport.machine),
      epoch: this.#epoch,
      blocks,
      older: this.#blocks.older,
      question: link.state.state === 'ended' ? undefined : this.#cards.current(chat, (at) => link.localTime(at)),
      pending: pendingOf(chat, this.#composer?.preparing ?? [], blocks, (device) => this.#isOwn(device)),
      draft: chat.drafts.own.text,
      tray: chat.tray.chips,
      editing: chat.edits.pending,
      watching: holder && {
        from: this.#isOwn(holder.device.id) ? 'another window' : holder.device.name,
        draft: chat.drafts.textOf(holder.draft),
        keepsKeys: this.#grace.active,
      },
      notes: this.#unread.counts,
      aside: this.#asides.current(chat),
      ended: link.state.state === 'ended' ? { sentence: link.state.why?.message } : this.#quit ? {} : undefined,
    };
  }

  #isOwn(device: string): boolean {
    this.#device = this.window.link.greeting?.welcome.device ?? this.#device;
    return device === (this.#device ?? device);
  }

  #attempt(work: Promise<unknown>): void {
    this.#changed();
    work.catch((error: unknown) => this.#asides.warn(messageOf(error)));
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
