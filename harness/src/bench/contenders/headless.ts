// belay's real client and view model, with no terminal.
import { type DialOptions, EngineConnection, MemoryDeviceStore, type Target, ViewModel } from '@belay/client';
import { newId } from '@belay/conversation';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { engineMessages, type Stream, systemClock, type Transport, type WindowMessage } from '@belay/wire';
import type { Machine } from '../../machine.ts';
import { until } from '../../until.ts';
import type { Reply } from '../reply.ts';
import type { Stage } from '../stage.ts';
import { Arrivals } from './room.ts';

export class Headless {
  readonly #model: ViewModel;
  #arrivals: Arrivals | undefined;
  /** The blocks up to this one were there before the reply. */
  #before = 0;

  static async open(stage: Stage, transport: Transport, target: Target): Promise<Headless> {
    const model = await ViewModel.open({ ...reachBy(transport), target, store: new MemoryDeviceStore() });
    stage.own(model);
    return new Headless(model);
  }

  private constructor(model: ViewModel) {
    this.#model = model;
    model.subscribe(() => {
      const last = this.#arrivals && model.view.blocks.at(-1);
      if (last?.kind === 'reply' && last.id > this.#before) this.#arrivals?.grew(last.text.length);
    });
  }

  expect(reply: Reply): Arrivals {
    this.#before = this.#model.view.blocks.at(-1)?.id ?? -1;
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

/** Joins like any window and takes all that it is sent, but keeps no replica: one thread cannot keep a thousand. */
export function openBystander(stage: Stage, transport: Transport, dir: string): Promise<void> {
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
    const link = new EngineConnection(reachBy(transport), {
      opening: () => ({ mode: 'latest', dir, conversation: newId() }),
      expecting: () => false,
      patient: () => true,
      up: ({ stream }) => void follow(stream).catch(reject),
      changed(): void {},
    });
    stage.own({ close: async () => link.close() });
    link.start();
  });
}

/** The oldest of builds, which replaces no engine. */
const reachBy = (transport: Transport): DialOptions => ({
  transport,
  clock: systemClock,
  build: { version: '0.0.0', time: 0 },
});

export const localTo = ({ belayHome }: Machine): Transport => localTransport(new Home({ BELAY_HOME: belayHome }));
