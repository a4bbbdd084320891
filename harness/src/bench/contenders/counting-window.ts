// A window whose model replies with numbered words, so that its screen shows how far behind the model it is.
import { setTimeout as sleep } from 'node:timers/promises';
import { startPacedModel } from '../model/paced-model.ts';
import { waitForScreen } from '../screen/wait.ts';
import type { Testbed } from '../testbed.ts';
import { type Contender, openWindow, type Setup } from './contender.ts';

/** Some contenders draw only complete lines, so the reply ends a line at least this often. */
const LINES_PER_SECOND = 50;
/** A turn ends shortly after its last word is drawn. */
const TURN_END_MS = 300;

interface CountingWindow<S extends Setup> {
  readonly setup: S;
  /** Runs `during` while a reply streams. For belay, then checks that every word was shown once and in order. */
  turn<T>(during: () => Promise<T>): Promise<T>;
  /** Returns the milliseconds from now until the window shows the model's latest word, or its next one. */
  catchUp(word: 'last' | 'next', deadlineMs: number): Promise<number>;
}

export async function openCountingWindow<S extends Setup>(
  testbed: Testbed,
  contender: Contender<S>,
  tokensPerSecond: number,
): Promise<CountingWindow<S>> {
  const wordsPerLine = Math.ceil(tokensPerSecond / LINES_PER_SECOND);
  let [turns, first, next, streaming] = [0, 0, 0, false];
  function* count(): Generator<string> {
    for (; streaming; next++) yield `w${next}${(next + 1) % wordsPerLine ? ' ' : '\n\n'}`;
    yield `\n\nCounted ${turns}.`;
  }
  const model = testbed.own(await startPacedModel(tokensPerSecond, count));
  const setup = await contender.setUp(testbed, { model, messages: 0 });
  const { pane } = await openWindow(testbed, setup, 0);
  const reaches = (wanted: number, deadlineMs?: number): Promise<number> =>
    waitForScreen(pane.screen, (visible) => numbersIn(visible).some((number) => number >= wanted), deadlineMs);

  const counting: CountingWindow<S> = {
    setup,
    async turn<T>(during: () => Promise<T>): Promise<T> {
      await pane.compose(`count ${++turns}`);
      [first, streaming] = [next, true];
      pane.screen.type('\r');
      const result = await reaches(first)
        .then(during)
        .finally(() => {
          streaming = false;
        });
      await waitForScreen(pane.screen, `Counted ${turns}.`);
      await sleep(TURN_END_MS);
      if (contender.ours) checkCount(numbersIn(pane.text), next);
      return result;
    },
    async catchUp(word, deadlineMs): Promise<number> {
      const began = performance.now();
      return (await reaches(first + model.sentAt.length - (word === 'last' ? 1 : 0), deadlineMs)) - began;
    },
  };
  await counting.turn(async () => {});
  return counting;
}

const numbersIn = (text: string): number[] => [...text.matchAll(/\bw(\d+)\b/g)].map(([, digits]) => Number(digits));

function checkCount(shown: readonly number[], sent: number): void {
  const wrong = shown.findIndex((number, index) => number !== index);
  if (wrong >= 0) throw new Error(`The reply goes wrong at w${wrong}.`);
  if (shown.length !== sent) throw new Error(`The window has ${shown.length} words of ${sent}.`);
}
