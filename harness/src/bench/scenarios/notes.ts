// Compares sending a note with a bare ssh login, and listing a full inbox with listing a small one.
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { promisify } from 'node:util';
import { Home } from '@belay/home';
import { NoteStore } from '@belay/notes';
import { type Machine, programOf } from '../../machine.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { type Figure, type Row, Samples, type Scenario } from '../scenario.ts';
import { median } from '../statistics.ts';

const RUNS = 9;
const OVER_LOGIN_MS = 300;
const SIZES = [100, 100_000];
/** The ratio by which two runs of the same command can differ. */
const NOISE = 1.1;
const TEXT = 'Run the upload tests on Linux, and reply with what fails.\n'.repeat(16);

export const noteSend: Scenario = {
  about: 'a note over ssh to a running engine, launch to receipt',
  async run(testbed): Promise<Row[]> {
    const [remote, local] = [await testbed.machine(), await testbed.machine()];
    testbed.own(await startSshd(remote, { bin: dirname(programOf(testbed.runtime)) })).admit(local);
    const [login, send] = await timeInTurn({
      'ssh HOST true': () => promisify(execFile)('ssh', ['devbox', 'true'], { env: local.env }),
      'belay link send HOST': () => local.json(['link', 'send', 'devbox'], { input: TEXT }),
    });
    const limit = median(login.samples) + OVER_LOGIN_MS;
    return [login, within(limit, `the login and ${OVER_LOGIN_MS}`, send)];
  },
};

export const noteInbox: Scenario = {
  about: '`belay link inbox`, launch to exit',
  async run(testbed): Promise<Row[]> {
    const listings: Record<string, () => Promise<unknown>> = {};
    for (const size of SIZES) {
      const machine = await testbed.machine();
      fillInbox(machine, size);
      listings[`${size.toLocaleString('en')} unread notes`] = async () => {
        const { unread } = await machine.json(['link', 'inbox']);
        if (unread !== size) throw new Error(`The inbox has ${unread} notes.`);
      };
    }
    const [few, many] = await timeInTurn(listings);
    return [few, within(median(few.samples) * NOISE, 'within a tenth of that', many)];
  },
};

/** Times the jobs in turn. Run 0 is a warm-up, which starts the engine and fills the compile cache. */
async function timeInTurn(jobs: Record<string, () => Promise<unknown>>): Promise<[Figure, Figure]> {
  const samples = new Samples();
  for (let run = 0; run <= RUNS; run++) {
    for (const [name, job] of Object.entries(jobs)) {
      const began = performance.now();
      await job();
      if (run > 0) samples.add(name, 'ms', performance.now() - began);
    }
  }
  return samples.figures() as [Figure, Figure];
}

function within(limit: number, wanted: string, figure: Figure): Figure {
  return { ...figure, target: { wanted, met: median(figure.samples) <= limit } };
}

/** Delivers one note and copies its row, because syncing each note to disk would take minutes. */
function fillInbox({ belayHome }: Machine, size: number): void {
  const store = new NoteStore(new Home({ BELAY_HOME: belayHome }).prepare());
  const note = { id: crypto.randomUUID(), label: 'laptop', written: Date.now(), data: Buffer.from(TEXT) };
  store.inbox.take(note, { route: { kind: 'device', address: 'key', name: 'laptop' }, proof: 'paired device' });
  store.close();
  const db = new DatabaseSync(join(belayHome, 'notes.db'));
  db.function('uuid', () => crypto.randomUUID());
  const copied = 'box, label, written, kind, address, name, proof, sha256, stored, unread, data';
  db.exec(`WITH RECURSIVE ids (n, fresh) AS (SELECT 2, uuid() UNION ALL SELECT n + 1, uuid() FROM ids WHERE n < ${size})
    INSERT INTO notes (id, thread, ${copied}) SELECT fresh, fresh, ${copied} FROM ids, notes WHERE seq = 1`);
  db.close();
}
