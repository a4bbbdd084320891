// What a terminal shows until the user leaves: windows, one at a time, and the board that leads from one to the next.
import { existsSync } from 'node:fs';
import type { ViewModel, WindowOptions } from '@belay/client';
import { BoardDrafts } from '@belay/client/board';
import type { FoundRow } from '@belay/client/search';
import type { SqliteDeviceStore } from '@belay/files';
import type { SharedTerminal } from '@belay/terminal';
import type { Board, BoardChoice } from '@belay/terminal/board';
import { messageOf } from '@belay/wire';
import type { DestinationFlags } from '../connect/destination.ts';
import { KnownMachines } from '../connect/machine-directory.ts';
import type { Context } from '../context.ts';
import { count, print, remark } from '../output.ts';
import { reportClosed, showWindow, type TerminalWindowOptions, useTerminal } from '../window.ts';
import { type Dialled, Machines } from './machines.ts';

/** A window follows the other machines only after this long, so that they cannot slow its opening. */
const FOLLOW_OTHERS_MS = 500;

type WindowRequest = Dialled & Omit<WindowOptions, 'store'> & Pick<TerminalWindowOptions, 'scrollback'>;

/** Blanks all that is not about the machine, since its next window is opened with what the last one dialled. */
const ONE_WINDOW_ONLY: Record<Exclude<keyof WindowRequest, keyof Dialled>, undefined> = {
  target: undefined,
  files: undefined,
  viewer: undefined,
  forwards: undefined,
  machines: undefined,
  directory: undefined,
  windowId: undefined,
  firstNotice: undefined,
  firstMessage: undefined,
  attach: undefined,
  keepsEnvironment: undefined,
  needsEveryEntry: undefined,
  waitsForEngine: undefined,
  isGuest: undefined,
  agent: undefined,
  model: undefined,
  mode: undefined,
  thinking: undefined,
  scrollback: undefined,
};

/** Each of these resolves with the exit status. */
export const startWithWindow = (context: Context, request: WindowRequest): Promise<number> =>
  useTerminal(context.home, (store) => new WindowsAndBoard(context, store).startWithWindow(request));

/** With `only`, the board has just the machine that those flags name. */
export const startWithBoard = (context: Context, only: DestinationFlags | undefined): Promise<number> =>
  useTerminal(context.home, (store) => new WindowsAndBoard(context, store).startWithBoard(only));

class WindowsAndBoard {
  readonly #context: Context;
  readonly #store: SqliteDeviceStore;
  readonly #machines: Machines;
  readonly #drafts: BoardDrafts;
  readonly #directory: KnownMachines;
  /** The open window's terminal, on which a dial of another machine asks for a password. */
  #terminal: SharedTerminal | undefined;
  #board: Board | undefined;
  #followsKnown = true;
  /** The window that closed last, unless the board was shown after it. */
  #closed: ViewModel | undefined;

  constructor(context: Context, store: SqliteDeviceStore) {
    this.#context = context;
    this.#store = store;
    this.#machines = new Machines(context, store);
    this.#drafts = new BoardDrafts(store);
    this.#directory = new KnownMachines(context, {
      prompting: ({ share }) => share?.(this.#terminal),
      keep: (dialled, connection) => this.#machines.keep(dialled, connection),
    });
  }

  startWithWindow(request: WindowRequest): Promise<number> {
    return this.#run(() => this.#showWindow(request));
  }

  startWithBoard(only: DestinationFlags | undefined): Promise<number> {
    this.#followsKnown = !only;
    return this.#run(async () => {
      if (only) await this.#machines.addNamed(only);
      return this.#showBoard();
    });
  }

  async #run(showFirst: () => Promise<BoardChoice>): Promise<number> {
    try {
      let choice = await showFirst();
      while (typeof choice === 'object') choice = await this.#openRow(choice);
      await this.#finishBoard();
      return this.#closed ? reportClosed(this.#closed) : this.#reportUnsent();
    } finally {
      await this.#machines.close();
    }
  }

  /** If the window cannot open, or ends with an error, the board comes back and says why. */
  async #openRow(row: FoundRow): Promise<BoardChoice> {
    try {
      const { list, id: conversation, workspace } = row;
      await list.index({ conversation, workspace });
      const choice = await this.#showWindow(
        { ...(await this.#machines.borrow(list)), target: { mode: 'existing', conversation } },
        row,
      );
      const sentence = this.#closed?.view.ended?.sentence;
      if (choice !== 'back' || !sentence) return choice;
      this.#board?.say(sentence);
    } catch (error) {
      this.#board?.say(messageOf(error));
    }
    return this.#showBoard();
  }

  /** Resolves with what the user chose on the board that closed the window, or with `back` if it closed by itself. */
  async #showWindow(request: WindowRequest, row?: FoundRow): Promise<BoardChoice> {
    const { scrollback = {} } = request;
    const choice = await this.#showOneWindow({ ...request, scrollback }, row);
    const arrival = choice === 'back' ? this.#closed?.arrival : undefined;
    if (!arrival) return choice;
    const { machine, options } = arrival;
    const dialled = await this.#machines.borrowAt(machine.address, this.#directory.flagsOf(machine));
    return this.#showWindow({ ...dialled, ...options, scrollback });
  }

  async #showOneWindow(request: WindowRequest, row?: FoundRow): Promise<BoardChoice> {
    const machines = this.#machines;
    let model: ViewModel;
    let choice: BoardChoice = 'back';
    let timer: NodeJS.Timeout | undefined;
    this.#closed = await showWindow(this.#context.home, {
      ...request,
      store: this.#store,
      machines,
      directory: this.#directory,
      share: async (terminal) => {
        this.#terminal = terminal;
        await request.share?.(terminal);
      },
      opened: (opened, host) => {
        model = opened;
        if (row?.hit) {
          import('@belay/client/search')
            .then(({ showFoundRow }) => showFoundRow(model, host, row))
            // The window then stays at the conversation's end, and its status line says if the connection is lost.
            .catch(() => {});
        }
        machines.windowOpened(
          { ...request, ...ONE_WINDOW_ONLY },
          model.window.engine,
          () => model.session.replica.about.workspace,
        );
        // No conversation can be waiting on a machine that has never had an engine, so none is started there.
        const withLocal = existsSync(this.#context.home.engineStore);
        timer = setTimeout(
          () =>
            void this.#addKnown(withLocal).then(
              () => machines.dialAll(),
              () => {},
            ),
          FOLLOW_OTHERS_MS,
        );
      },
      showBoard: async () => {
        model.setPresent(false);
        const chosen = await this.#showBoard(model);
        const isOpen = typeof chosen === 'object' ? chosen.id === model.view.conversation : chosen === 'back';
        if (isOpen && (!model.view.ended || model.arrival)) return model.setPresent(true);
        choice = chosen === 'back' ? 'quit' : chosen;
        model.run('/quit');
      },
      closing: () => {
        clearTimeout(timer);
        return machines.windowClosing(request, model.window.engine);
      },
    });
    return choice;
  }

  async #showBoard(behind?: ViewModel): Promise<BoardChoice> {
    const machines = this.#machines;
    const [{ Board }] = await Promise.all([import('@belay/terminal/board'), this.#addKnown(true)]);
    await Promise.all([this.#drafts.load(), ...machines.lists.map((list) => list.open())]);
    this.#board ??= new Board(machines, this.#drafts);
    this.#board.behind = behind;
    this.#closed = undefined;
    // The device's copy is on screen before anything is dialled.
    const chosen = this.#board.run();
    machines.dialAll();
    return chosen;
  }

  async #addKnown(withLocal: boolean): Promise<void> {
    if (this.#followsKnown) await this.#machines.addKnown({ withLocal });
  }

  async #finishBoard(): Promise<void> {
    const { unsent = [], failure } = (await this.#board?.finish()) ?? {};
    if (failure) remark(failure);
    if (unsent.length === 0) return;
    remark('This text was waiting in what you removed, and was not sent:');
    print(unsent.join('\n\n'));
  }

  #reportUnsent(): number {
    const unsent = this.#machines.lists.flatMap(({ conversations = [] }) =>
      conversations.flatMap(({ unsent, refusal }) => (refusal ? [] : unsent)),
    );
    if (unsent.length > 0) {
      remark(`${count(unsent.length, 'request')} waiting to send will go from this device's next board or window.`);
    }
    return 0;
  }
}
