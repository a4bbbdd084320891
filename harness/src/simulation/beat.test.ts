// What a relay sees of typing: messages of one size on a fixed beat, and nothing that a user waits for is held back.
import { BEAT_MS } from '@belay/wire';
import { describe, expect, test } from 'vitest';
import { Scene } from './scene.ts';

const TEXT = 'please go on with the next part, and then run the tests again';

/** Opens a window on the laptop, records the frames of that device, and stops just after a beat. */
async function tapped() {
  const scene = new Scene();
  const { network, time } = scene.world;
  const [sent, received] = [[], []];
  const transport = network.transport.bind(network);
  network.transport = (device, process) => {
    const real = transport(device, process);
    if (device !== scene.laptop.name) return real;
    const dial = (listener) => {
      const frame = (bytes) => {
        received.push(bytes.length);
        listener.frame(bytes);
      };
      const pipe = real.dial({ ...listener, frame });
      const send = (bytes) => {
        sent.push({ at: process.now(), size: bytes.length });
        pipe.send(bytes);
      };
      return { send, close: () => pipe.close() };
    };
    return { ...real, dial };
  };
  const model = await scene.open(scene.laptop);
  const afterBeat = async () => {
    await time.pass(BEAT_MS + 1 - (model.session.context.clock.now() % BEAT_MS));
    sent.length = received.length = 0;
  };
  await afterBeat();
  return { scene, time, model, sent, received, afterBeat };
}

describe('T4: typing through a relay', () => {
  test.each([[[80]], [[200]], [[333]], [[40, 610, 90, 130, 420]]])(
    'keys %j ms apart make one message of one size each way for each beat, and then none',
    async (gaps) => {
      const { scene, time, model, sent, received } = await tapped();
      for (let length = 1; length <= TEXT.length; length++) {
        model.type(TEXT.slice(0, length));
        await time.pass(gaps[length % gaps.length]);
      }
      await scene.settle();
      expect(sent.map(({ at }) => at - sent[0].at)).toEqual(sent.map((_, beat) => beat * BEAT_MS));
      expect(sent[0].at % BEAT_MS).toBe(0);
      expect(new Set([...sent.map(({ size }) => size), ...received]).size).toBe(1);
      expect((sent.length + received.length) / TEXT.length).toBeLessThanOrEqual(0.5);
      await scene.kill(model);
      expect((await scene.open(scene.phone)).view.draft).toBe(TEXT);
    },
  );

  test('Enter does not wait for the beat', async () => {
    const { scene, time, model } = await tapped();
    model.type('now');
    model.enter();
    await time.pass(BEAT_MS / 2);
    expect(scene.started).toEqual(['now']);
  });

  test('a window that is killed before the beat has its text on the device', async () => {
    const { scene, model, sent } = await tapped();
    model.type('not sent yet');
    await scene.kill(model);
    expect(sent).toEqual([]);
    expect((await scene.open(scene.laptop)).view.draft).toBe('not sent yet');
  });

  test.each([
    ['loses the keyboard', (_, other) => other.enter()],
    ['is hidden', (model) => model.setPresent(false)],
    ['is suspended', (model) => model.suspendWith(() => {})],
    ['closes', (model) => void model.close()],
  ])('a window that %s sends its text at once', async (_, leave) => {
    const { scene, time, model, afterBeat } = await tapped();
    const other = await scene.open(scene.phone);
    model.enter();
    await scene.settle();
    await afterBeat();
    const arrived = [];
    other.session.subscribe({ draft: ({ data }) => arrived.push(new TextDecoder().decode(data)) });
    model.type('the last words');
    leave(model, other);
    await time.pass(BEAT_MS - 2);
    expect(arrived.join()).toContain('the last words');
  });
});
