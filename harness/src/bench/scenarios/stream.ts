// Measures what a streamed reply costs in network bytes, CPU time and terminal output.
import { setTimeout as sleep } from 'node:timers/promises';
import { BELAYS, PEERS } from '../contenders/all.ts';
import { type Contender, type Link, openWindow, present } from '../contenders/contender.ts';
import { yPartyServer } from '../contenders/y-partyserver.ts';
import type { Measure } from '../contest.ts';
import { startPacedModel } from '../paced-model.ts';
import { Race, type Sampler, type Trial } from '../race.ts';
import { replyOf, TOKENS, TOKENS_PER_SECOND, WARM_UP_TOKENS } from '../reply.ts';
import type { Row, Scenario } from '../scenario.ts';
import { sight } from '../sight.ts';
import type { Stage } from '../stage.ts';
import { cpuMs, total } from '../usage.ts';

/** Time for the end of the turn to be stored and drawn. */
const SETTLE_MS = 400;

const WIRE: Measure = { name: 'Bytes on the wire for each token', unit: 'bytes', goal: { ratio: 0.5 } };
const CPU: Measure = { name: 'CPU for the reply, engine and window together', unit: 'ms', goal: { ratio: 0.5 } };
const TERMINAL: Measure = { name: 'Written to the terminal for the reply', unit: 'KB', goal: { ratio: 0.25 } };

export const stream: Scenario = {
  about: 'a reply of 2,000 tokens of 5.7 bytes, at 200 a second',
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    const race = new Race(stage);
    // Each needs only part of a core, so several run at once. belay and the peers alternate to share the load evenly.
    const mixed = BELAYS.flatMap((ours, index) => [ours, ...PEERS.slice(index, index + 1)]);
    await race.run([...mixed.map((who) => streaming(stage, who)), syncing(stage)], { runs: 3, abreast: 7 });
    return race.results([WIRE, CPU, TERMINAL]);
  },
};

function onWire(link: Link | undefined): number {
  const { up, down } = present(link).bytes;
  return up + down;
}

function streaming(stage: Stage, who: Contender): Trial {
  // For pi through ssh or mosh, only bytes are measured: it can only use more CPU than pi alone, and tmux draws.
  const measures = [...(who.remote ? [WIRE] : []), ...(who.remote && who.whole ? [] : [CPU, TERMINAL])];
  return {
    who,
    measures,
    async prepare(): Promise<Sampler> {
      let reply = replyOf(stage.seed, 0, WARM_UP_TOKENS);
      const model = stage.own(await startPacedModel(TOKENS_PER_SECOND, () => reply.tokens));
      const rig = await who.set(stage, { model, messages: 0 });
      const { pane } = await openWindow(stage, rig, 0);
      const pids = [pane.pid, ...(await rig.engine())];
      const written = pane.meter();
      const meters = new Map([
        [WIRE, () => onWire(rig.link) / TOKENS],
        [CPU, () => total(pids, cpuMs)],
        [TERMINAL, () => written() / 1000],
      ]);
      const read = (): number[] => measures.map((measure) => meters.get(measure)?.() ?? 0);

      async function takeTurn(turn: number): Promise<number[]> {
        await pane.compose(`turn ${turn}`);
        const before = read();
        pane.screen.type('\r');
        await sight(pane.screen, reply.ending);
        await sleep(SETTLE_MS);
        return read().map((after, index) => after - (before[index] ?? 0));
      }
      await takeTurn(0);
      return (run) => {
        reply = replyOf(stage.seed, run + 1, TOKENS);
        return takeTurn(run + 1);
      };
    },
  };
}

function syncing(stage: Stage): Trial {
  return {
    who: yPartyServer,
    measures: [WIRE],
    async prepare(): Promise<Sampler> {
      const room = await yPartyServer.gather(stage, { windows: 1, metered: true });
      return async (run) => {
        const before = onWire(room.link);
        await room.play(replyOf(stage.seed, run + 1, TOKENS));
        return [(onWire(room.link) - before) / TOKENS];
      };
    },
  };
}
