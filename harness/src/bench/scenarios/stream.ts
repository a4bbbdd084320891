// What a streamed reply costs: on the wire, in CPU and on the terminal.
import type { Screen } from '../../screen.ts';
import { startPacedModel } from '../paced-model.ts';
import { Prose } from '../prose.ts';
import { Samples, type Scenario } from '../scenario.ts';
import { AT_REST, quit, sight } from '../sight.ts';
import { ROUTES } from '../stage.ts';
import { cpuMs } from '../usage.ts';

const RUNS = 3;
const TOKENS = 2_000;
const TOKEN_BYTES = 5.7;
const TOKENS_PER_SECOND = 200;

export const stream: Scenario = {
  about: 'a reply of 2,000 tokens of 5.7 bytes, at 200 a second',
  async run(stage) {
    const prose = new Prose(1);
    let reply: string[] = [];
    let replies = 0;
    const model = stage.own(await startPacedModel(TOKENS_PER_SECOND, () => reply));
    const { window, links, enginePid } = await stage.pair({ model });
    const samples = new Samples();

    async function takeTurn(screen: Screen, tokens: number): Promise<void> {
      const ending = `That ends reply ${++replies}.`;
      const text = prose.markdown(Math.round(tokens * TOKEN_BYTES), ending);
      const edge = (token: number): number => Math.round(token * TOKEN_BYTES);
      reply = Array.from({ length: tokens }, (_, token) => text.slice(edge(token), edge(token + 1)));
      await screen.send('go on');
      await sight(screen, (visible) => visible.includes(ending) && visible.includes(AT_REST));
    }

    for (const route of ROUTES) {
      const screen = window(route);
      await sight(screen, AT_REST);
      // The engine loads a provider's code on first use, and that is no part of streaming.
      await takeTurn(screen, 50);
      const meters: [name: string, unit: string, read: () => number][] = [
        ['CPU of the engine', 'ms', () => cpuMs(enginePid)],
        ['CPU of the window', 'ms', () => cpuMs(screen.pid)],
        ['CPU of both', 'ms', () => cpuMs(enginePid) + cpuMs(screen.pid)],
        ['written to the terminal', 'KB', () => Buffer.byteLength(screen.raw) / 1000],
      ];
      if (route === 'relay') {
        const onWire = (): number => links.window.bytes.up + links.window.bytes.down;
        meters.push(["a token on the window's socket, both ways", 'bytes', () => onWire() / TOKENS]);
      }
      for (let run = 0; run < RUNS; run++) {
        const started = meters.map(([name, unit, read]) => ({ name, unit, read, before: read() }));
        await takeTurn(screen, TOKENS);
        for (const { name, unit, read, before } of started) samples.add(`${route}, ${name}`, unit, read() - before);
      }
      await quit(screen);
    }
    return samples.figures();
  },
};
