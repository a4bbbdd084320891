// The one window that a tab has open, which follows the route.
import { type Directory, type Viewer, ViewModel } from '@belay/client';
import { messageOf } from '@belay/wire';
import { browserDesk } from './device/desk.ts';
import type { Device, Paired } from './device/device.ts';
import { BrowserShelf } from './device/shelf.ts';
import { hashOf, type Route, routeOf } from './route.ts';
import { Signal } from './signal.ts';

const KEYS = [
  ['enter', 'send, or take the keyboard'],
  ['shift-enter', 'a new line'],
  ['ctrl-enter', 'steer the running turn'],
  ['tab', 'complete'],
  ['up', 'edit the last queued message'],
  ['esc', 'stop the turn'],
] as const;

export type Shown =
  | { readonly is: 'nothing' | 'opening' }
  | { readonly is: 'refused'; readonly sentence: string }
  | { readonly is: 'open'; readonly model: ViewModel; close(): Promise<void> };

export class Windows extends Signal {
  shown: Shown = { is: 'nothing' };
  readonly #device: Device;
  #route: Route = {};
  #paired: Paired | undefined;
  #connected = false;
  /** The next window waits for this, so that it finds the last one's draft and outbox free to take up. */
  #closing: Promise<void> = Promise.resolve();

  constructor(device: Device) {
    super();
    this.#device = device;
    device.subscribe(() => this.follow(this.#route));
  }

  follow(route: Route): void {
    const paired = this.#device.paired.get(route.machine ?? '');
    const connected = paired?.directory.link.state.state === 'connected';
    const retry = this.shown.is === 'refused' && connected && !this.#connected;
    const moved = route.machine !== this.#route.machine || route.conversation !== this.#route.conversation;
    this.#route = route;
    this.#connected = connected;
    if (!moved && !retry && paired === this.#paired) return;
    if (this.shown.is === 'open') this.#closing = this.shown.close();
    this.#paired = paired;
    this.#device.windowOn = paired?.machine.name;
    if (paired && route.conversation) void this.#open(paired, route.conversation);
    else this.#show({ is: 'nothing' });
  }

  async #open(paired: Paired, conversation: string): Promise<void> {
    const { reach, directory } = paired;
    const opening: Shown = { is: 'opening' };
    const { db, files } = this.#device;
    const shelf = new BrowserShelf(db);
    this.#show(opening);
    try {
      await this.#closing;
      const target = { mode: 'existing', conversation } as const;
      const model = await ViewModel.open({ ...reach, shelf, files, target, viewer: async () => this.#viewer() });
      model.keys = KEYS;
      model.desk = browserDesk;
      const stop = this.#track(model, directory);
      const close = async (): Promise<void> => {
        stop();
        await model.window.close().catch(reportError);
        await shelf.close();
        await this.#device.wipeIfForgotten(paired).catch(reportError);
        directory.refresh();
      };
      if (this.shown === opening) this.#show({ is: 'open', model, close });
      else await close();
    } catch (error) {
      await shelf.close();
      if (this.shown === opening) this.#show({ is: 'refused', sentence: messageOf(error) });
    }
  }

  /** Keeps the address and the list in step with what commands do, such as `/new` and `/quit`. */
  #track(model: ViewModel, directory: Directory): () => void {
    let [unsent, drafted, named] = [0, false, model.view.title];
    return model.subscribe(() => {
      if (this.shown.is !== 'open' || this.shown.model !== model) return;
      const { conversation, title, ended, pending, draft, tray } = model.view;
      if (conversation !== this.#route.conversation) {
        this.#route = { machine: this.#route.machine, conversation };
        location.hash = hashOf(this.#route);
      }
      if (ended && !ended.sentence) location.hash = hashOf({});
      const before = { unsent, drafted };
      drafted = draft !== '' || tray.length > 0;
      unsent = pending.length + model.window.chat.outbox.requests.length;
      if (unsent !== before.unsent || drafted !== before.drafted) directory.recount();
      if (title !== named) directory.refresh();
      named = title;
    });
  }

  #viewer(): Viewer {
    const address = (file: string): string => hashOf({ ...routeOf(location.hash), file });
    return {
      address: ({ path }) => address(path),
      async show(path): Promise<string> {
        location.hash = address(path);
        return '';
      },
      // A phone may be on a metered link.
      fetchAhead: () => {},
      close: () => {},
    };
  }

  #show(shown: Shown): void {
    this.shown = shown;
    this.changed();
  }
}
