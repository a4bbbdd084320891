// A belay window with the real client and view model, but no terminal.
import { type DialOptions, EngineConnection, MemoryDeviceStore, type Target } from '@belay/client';
import { ViewModel } from '@belay/client/view-model';
import { newId } from '@belay/conversation';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { engineMessages, type Stream, systemClock, type Transport, type WindowMessage } from '@belay/wire';
import type { Machine } from '../../machine.ts';
import { until } from '../../until.ts';
import type { Reply } from '../model/reply.ts';
import type { Testbed } from '../testbed.ts';
import { Arrivals } from './broadcast.ts';

export class HeadlessWindow {
  readonly #model: ViewModel;
  #arrivals: Arrivals | undefined;
  /** The id of the last block before the expected reply. */
  #lastBlockBefore = 0;

  static async open(testbed: Testbed, transport: Transport, target: Target): Promise<HeadlessWindow> {
    const model = await ViewModel.open({ ...dialOptions(transport), target, store: new MemoryDeviceStore() });
    testbed.own(model);
    return new HeadlessWindow(model);
  }

  private constructor(model: ViewModel) {
    this.#model = model;
    model.subscribe(() => {
      const last = this.#arrivals && model.view.blocks.at(-1);
      if (last?.kind === 'reply' && last.id > this.#lastBlockBefore) this.#arrivals?.recordLength(last.text.length);
    });
  }

  expect(reply: Reply): Arrivals {
    this.#lastBlockBefore = this.#model.view.blocks.at(-1)?.id ?? -1;
    this.#arrivals = new Arrivals(reply);
    return this.#arrivals;
  }

  async send(message: string): Promise<void> {
    const model = this.#model;
    await until(() => model.session.controls.joined && !model.view.turn);
    if (model.view.watching) model.enter();
    await until(() => !model.view.watching);
    model.type(message);
    model.enter();
  }
}

/**
 * Opens a window that joins and reads everything it is sent, but keeps no replica, because one thread cannot maintain a
 * thousand replicas.
 */
export function openPassiveWindow(testbed: Testbed, transport: Transport, dir: string): Promise<void> {
  return new Promise((resolve, reject) => {
    async function follow(stream: Stream<WindowMessage>): Promise<void> {
      let joined = false;
      for await (const { type } of stream.read(engineMessages)) {
        if (joined || type !== 'generation') continue;
        joined = true;
        stream.send({ type: 'join', window: newId(), first: true });
        resolve();
      }
    }
    const link = new EngineConnection(dialOptions(transport), {
      opening: () => ({ mode: 'latest', dir, conversation: newId() }),
      expectsReply: () => false,
      shouldRetry: () => true,
      up: ({ stream }) => void follow(stream).catch(reject),
      changed(): void {},
    });
    testbed.own({ close: async () => link.close() });
    link.start();
  });
}

/** Uses the oldest possible build, so that connecting never replaces the engine. */
const dialOptions = (transport: Transport): DialOptions => ({
  transport,
  clock: systemClock,
  build: { version: '0.0.0', time: 0 },
});

export const localTransportTo = ({ belayHome }: Machine): Transport =>
  localTransport(new Home({ BELAY_HOME: belayHome }));
