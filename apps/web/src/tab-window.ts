// Opens and closes this tab's one window as the route changes.
import type { Viewer, ViewModel, WindowOptions } from '@belay/client';
import type { Conversation } from './chat/conversation.tsx';
import { BrowserDeviceStore } from './device/browser-device-store.ts';
import type { Device, PairedMachine } from './device/device.ts';
import { browserHost } from './device/host-actions.ts';
import { describePageError, pageRefusals } from './refusals.ts';
import { formatRoute, parseRoute, type Route } from './route.ts';
import { TabSearch } from './search/tab-search.ts';
import { Signal } from './ui/use-changes.ts';

export type Shown =
  | { readonly is: 'nothing' | 'opening' }
  | { readonly is: 'refused'; readonly sentence: string }
  | {
      readonly is: 'open';
      readonly model: ViewModel;
      readonly Conversation: typeof Conversation;
      close(): Promise<void>;
    };

/** The first screen does not need this code, which runs a window and draws Markdown, the composer and the files. */
const loadConversation = (): Promise<typeof import('./chat/window.ts')> =>
  import('./chat/window.ts').catch(() => Promise.reject(pageRefusals.notFetched()));

export class TabWindow extends Signal {
  shown: Shown = { is: 'nothing' };
  /** Whether the window has lost its connection, which is apart from that of its machine's list. */
  isReconnecting = false;
  readonly search: TabSearch = new TabSearch();
  readonly #device: Device;
  #route: Route = {};
  #paired: PairedMachine | undefined;
  #connected = false;
  /** What the next window takes over from one that has followed its conversation, or was closed during a move. */
  #handedOn: Pick<WindowOptions, 'windowId' | 'firstNotice'> = {};
  /** The store of a window that is following its conversation. Its lock keeps other tabs from taking the draft. */
  #followingStore: BrowserDeviceStore | undefined;
  /** The next window waits for this, so that it can take over the previous window's draft and outbox. */
  #closing: Promise<void> = Promise.resolve();

  constructor(device: Device) {
    super();
    this.#device = device;
    device.subscribe(() => this.follow(this.#route));
    // The code is fetched once a machine is paired, while there is a network. Opening a conversation reports a failure.
    const stopWaiting = device.subscribe(() => {
      if (device.paired.size === 0) return;
      stopWaiting();
      loadConversation().catch(() => {});
    });
  }

  follow(route: Route): void {
    const paired = this.#device.paired.get(route.machine ?? '');
    const connected = paired?.engine.state.state === 'connected';
    const retry = this.shown.is === 'refused' && connected && !this.#connected;
    const moved = route.machine !== this.#route.machine || route.conversation !== this.#route.conversation;
    this.#route = route;
    this.#connected = connected;
    if (!moved && !retry && paired === this.#paired) return;
    if (this.shown.is === 'open') this.#closing = this.shown.close();
    const store = this.#followingStore;
    this.#followingStore = undefined;
    this.#paired = paired;
    this.#device.setOpenMachine(paired?.machine.name);
    if (paired && route.conversation) void this.#open(paired, route.conversation, store);
    else {
      void this.#closing.then(() => store?.close());
      this.#show({ is: 'nothing' });
    }
  }

  /** Closes the window if it is on this conversation, and resolves once it has saved. */
  async leave(conversation: string): Promise<void> {
    if (this.#route.conversation !== conversation) return;
    location.replace(formatRoute({}));
    this.follow({});
    await this.#closing;
  }

  async #open(paired: PairedMachine, conversation: string, inherited?: BrowserDeviceStore): Promise<void> {
    const { dialOptions, list } = paired;
    const opening: Shown = { is: 'opening' };
    const { db, files } = this.#device;
    const store = inherited ?? new BrowserDeviceStore(db);
    this.#show(opening);
    try {
      const [{ Conversation, ViewModel }] = await Promise.all([loadConversation(), this.#closing]);
      const target = { mode: 'existing', conversation } as const;
      const viewer = async (): Promise<Viewer> => this.#viewer();
      const machines = this.#device;
      const host = { ...browserHost, ...this.search.host };
      const moving = { directory: this.#device.directory, ...this.#handedOn };
      this.#handedOn = {};
      const model = await ViewModel.open({ ...dialOptions, store, files, target, viewer, machines, ...moving }, host);
      const stop = this.#track(model, paired);
      const close = async (): Promise<void> => {
        stop();
        const isFollowing = model.arrival !== undefined && this.shown.is === 'open' && this.shown.model === model;
        if (isFollowing) this.#followingStore = store;
        await model.close().catch(reportError);
        if (model.closingRemark) this.#handedOn = { firstNotice: model.closingRemark };
        if (!isFollowing) await store.close();
        await this.#device.wipeIfForgotten(paired).catch(reportError);
        void list.refresh();
      };
      if (this.shown === opening) this.#show({ is: 'open', model, Conversation, close });
      else await close();
    } catch (error) {
      await store.close();
      if (this.shown === opening) this.#show({ is: 'refused', sentence: describePageError(error) });
    }
  }

  /** Keeps the URL and the conversation list in step with commands such as `/new` and `/quit`. */
  #track(model: ViewModel, { list, engine }: PairedMachine): () => void {
    let [unsent, drafted] = [0, false];
    return model.subscribe(() => {
      if (this.shown.is !== 'open' || this.shown.model !== model) return;
      const { conversation, ended, pending, draft, tray, connection } = model.view;
      this.search.follow(model);
      if (this.isReconnecting !== (connection.state === 'reconnecting')) {
        this.isReconnecting = !this.isReconnecting;
        // The list's connection is idle, and would take far longer to notice the same change by itself.
        if (this.isReconnecting) engine.ping();
        else if (engine.state.state !== 'connected') engine.wake();
        this.changed();
      }
      if (conversation !== this.#route.conversation) {
        this.#route = { machine: this.#route.machine, conversation };
        location.hash = formatRoute(this.#route);
      }
      if (model.arrival) {
        this.#handedOn = model.arrival.options;
        location.replace(formatRoute({ machine: model.arrival.machine.address, conversation }));
      } else if (ended && !ended.sentence) location.hash = formatRoute({});
      const before = { unsent, drafted };
      drafted = draft !== '' || tray.length > 0;
      unsent = pending.length + model.session.unsent.length;
      if (unsent !== before.unsent || drafted !== before.drafted) void list.recount();
    });
  }

  #viewer(): Viewer {
    const address = (file: string): string => formatRoute({ ...parseRoute(location.hash), file });
    return {
      address: ({ path }) => address(path),
      async show(path): Promise<string> {
        location.hash = address(path);
        return '';
      },
      // Nothing is prefetched, because a phone may be on a metered connection.
      fetchAhead: () => {},
      close: () => {},
    };
  }

  #show(shown: Shown): void {
    this.shown = shown;
    this.isReconnecting = false;
    this.search.follow(shown.is === 'open' ? shown.model : undefined);
    this.changed();
  }
}
