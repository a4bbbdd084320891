// A window on a reply that counts for ever, so that its screen tells how current it is.
import { startPacedModel } from './paced-model.ts';
import { AT_REST, sight } from './sight.ts';
import type { Pair, Stage } from './stage.ts';

const WORDS_PER_PARAGRAPH = 50;

export interface Counting {
  readonly links: Pair['links'];
  /** Milliseconds from now until the window shows a word that the model has yet to say. */
  catchUp(): Promise<number>;
  /** Throws unless the window has shown every word so far, once and in order. */
  checkWhole(): void;
}

export async function startCounting(stage: Stage, tokensPerSecond: number): Promise<Counting> {
  const model = stage.own(await startPacedModel(tokensPerSecond, count));
  const pair = await stage.pair({ model });
  const screen = pair.window('relay');
  await sight(screen, AT_REST);
  await screen.send('count');
  await sight(screen, 'w0');
  return {
    links: pair.links,
    async catchUp() {
      const [began, next] = [performance.now(), model.sent];
      return (await sight(screen, (visible) => numbersIn(visible).some((number) => number >= next))) - began;
    },
    checkWhole() {
      const wrong = numbersIn(screen.text).findIndex((number, index) => number !== index);
      if (wrong >= 0) throw new Error(`The reply goes wrong at w${wrong}.`);
    },
  };
}

function* count(): Generator<string> {
  for (let number = 0; ; number++) yield `w${number}${(number + 1) % WORDS_PER_PARAGRAPH ? ' ' : '\n\n'}`;
}

const numbersIn = (text: string): number[] => [...text.matchAll(/\bw(\d+)/g)].map(([, digits]) => Number(digits));
