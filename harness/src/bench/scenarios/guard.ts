// Measures the time that the guard adds to a tool call, and the cost of verifying a long log of receipts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import {
  GUARD_MIGRATIONS,
  type GuardedCall,
  headFile,
  Log,
  machineSigner,
  openGuard,
  readReceipt,
  rootsOf,
} from '@belay/guard';
import { presetText } from '@belay/guard/policy';
import { Database, Home } from '@belay/home';
import type { Machine } from '../../machine.ts';
import { memoryMiB } from '../process-usage.ts';
import { type Figure, type Row, type Scenario, withLimit } from '../scenario.ts';
import { median } from '../statistics.ts';

const CALLS = 250;
const LIMIT_MS = 2;
const RECEIPTS = 100_000;
const LIMIT_MIB = 130;

export const guard: Scenario = {
  about: 'a decision with its receipt, and a replay of 100,000 receipts',
  async run(testbed): Promise<Row[]> {
    const machine = await testbed.machine();
    const home = new Home({ BELAY_HOME: machine.belayHome }).prepare();
    const decisions = await timeDecisions(home, machine.workspace);
    fillLog(home);
    return [...decisions, ...(await timeReplay(machine))];
  },
};

/** The guard runs in this process, so it is measured on Node regardless of `--runtime`. */
async function timeDecisions(home: Home, workspace: string): Promise<Figure[]> {
  writeFileSync(home.policy, presetText('unattended') ?? '');
  const subject = openGuard(home);
  const roots = rootsOf(home, workspace);
  const actions: Record<string, GuardedCall['action']> = {
    read: { kind: 'read', path: `${workspace}/src/main.ts` },
    bash: { kind: 'run', command: 'npm test -- src/main.test.ts 2>&1 | tail -20' },
  };
  const figures: Figure[] = [];
  for (const [tool, action] of Object.entries(actions)) {
    const samples: number[] = [];
    for (let count = 0; count < CALLS; count++) {
      const [id, conversation, began] = [`${tool}-${count}`, { id: 'bench', grants: [] }, performance.now()];
      const ruling = await subject.before({ id, source: 'chat', tool, args: action, action, roots, conversation });
      if (ruling.decision !== 'allow') throw new Error(ruling.sentence);
      subject.after(id, 'ok');
      samples.push(performance.now() - began);
    }
    const target = { wanted: `median under ${LIMIT_MS}`, met: median(samples) < LIMIT_MS };
    figures.push({ name: `${tool} under the unattended preset`, unit: 'ms', samples, target });
  }
  subject.close();
  return figures;
}

/** Fills the log with copies of the last receipt, in one transaction. */
function fillLog(home: Home): void {
  const db = new Database(home.guardStore, GUARD_MIGRATIONS);
  const log = new Log(db, headFile(home.receiptHead), () => machineSigner(home.root));
  const last = readReceipt(log.newestFirst().next().value?.line ?? '');
  if (!last) throw new Error('The calls left no receipt.');
  const { seq, prev, ...receipt } = last;
  const head = db.transaction('synced', () => {
    let link = { seq, hash: prev };
    while (link.seq < RECEIPTS) link = log.append(receipt);
    return link;
  });
  log.moveHead(head);
  db.close();
}

async function timeReplay(machine: Machine): Promise<Row[]> {
  const [program, ...args] = machine.argv(['replay']);
  const began = performance.now();
  const child = spawn(program, args, { env: machine.env, stdio: ['ignore', 'pipe', 'inherit'] });
  let [peak, end] = [0, ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    end = (end + text).slice(-100);
    // The last of the output may arrive after the process has exited.
    if (child.exitCode === null) peak = memoryMiB(Number(child.pid)).peak || peak;
  });
  await once(child, 'close');
  if (!end.includes(`verified ${RECEIPTS}/${RECEIPTS}`)) throw new Error(`The replay ended: ${end}`);
  if (peak === 0) throw new Error('The replay exited before its memory could be read.');
  return [
    { name: 'replay', unit: 's', samples: [(performance.now() - began) / 1000] },
    withLimit(LIMIT_MIB, { name: 'replay, peak memory', unit: 'MiB', samples: [peak] }),
  ];
}
