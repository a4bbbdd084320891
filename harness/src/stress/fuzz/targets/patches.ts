// Fuzzes the changes that another machine offers (M3). None may touch .git, a file outside the checkout or work that git
// does not track, or leave a link that leads there. Changes that are refused leave the checkout as it was.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { applyHere, type Offer } from '@belay/checkpoints/apply-here';
import { Home } from '@belay/home';
import { type OfferedFile, Refusal, systemClock } from '@belay/wire';
import { contains, realPath } from '@belay/workspace';
import type { Mangler } from '../mangler.ts';
import type { Attempt, Target } from '../target.ts';

const PLAIN = ['a', 'a', 'A', 'b', 'src', 'file', 'tracked'];
const HOSTILE = ['..', '.', '', '.git', '.GIT', 'git~1', 'config', 'out', 'secret', 'untracked', '\x1b[2J', '\xff'];
const PIECES = ['/', '../', '\\', '\0', '.git/', '\n', ':'];
const MODES = ['100644', '100644', '100644', '100755', '120000', '120000'];

export const target: Target = (scratch): Attempt => {
  const [template, user] = [join(scratch, 'template'), join(scratch, 'user')];
  const [checkout, outside] = [join(user, 'app'), join(user, 'outside')];
  const settings = { PATH: process.env.PATH, HOME: user };
  for (const folder of [join(template, 'src'), outside]) fs.mkdirSync(folder, { recursive: true });
  const git = (...args: string[]): string =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: template, env: settings })
      .toString()
      .trim();
  for (const name of ['tracked', 'src/file', 'secret', 'untracked']) fs.writeFileSync(join(template, name), 'mine\n');
  fs.writeFileSync(join(template, '.gitignore'), 'secret\n');
  fs.symlinkSync(outside, join(template, 'out'));
  git('init', '-q', '--template=');
  git('add', 'tracked', 'src', '.gitignore');
  git('commit', '-qm', 'Start');
  const origin = { commits: [git('rev-parse', 'HEAD')], remotes: [], isShared: false, isPartial: false };
  const home = new Home({ BELAY_HOME: join(scratch, 'state') }).prepare();
  let attempts = 0;

  return async (mangler): Promise<string> => {
    fs.rmSync(checkout, { recursive: true, force: true });
    fs.cpSync(template, checkout, { recursive: true, verbatimSymlinks: true });
    const before = readTree(user);
    const offer = createOffer(mangler, { ...origin, conversation: `c${++attempts}` });
    const outcome = await applyHere({
      ...{ home, settings, userHome: user, clock: systemClock, folder: checkout, machine: 'other', undoCommand: '' },
      conversation: offer.origin.conversation,
      flags: { markers: mangler.chance(0.5) },
      signal: new AbortController().signal,
      withOffer: (use) => use(offer),
      confirm: async () => true,
    }).then(
      () => 'applied',
      (error: unknown) => (error instanceof Refusal ? error.code : Promise.reject(error)),
    );
    const after = readTree(user);
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter((at) => before.get(at) !== after.get(at));
    if (outcome !== 'applied') assert.deepEqual(changed, []);
    for (const path of changed) {
      const isOpen = (each: string): boolean => contains(checkout, each) && !/\/\.git(\/|$)/i.test(each);
      assert.ok(isOpen(path) && isOpen(realPath(path)), path);
      assert.notEqual(path, join(checkout, 'secret'));
    }
    return outcome;
  };
};

function createOffer(mangler: Mangler, origin: Offer['origin']): Offer {
  const blobs = new Map<string, Buffer>();
  const makePath = (): string => {
    const pick = (): string => mangler.oneOf(mangler.chance(0.15) ? HOSTILE : PLAIN);
    const path = [...mangler.several(2, pick), pick()].join('/');
    return mangler.chance(0.05) ? mangler.text(path, PIECES) : path;
  };
  const makeVersion = (chance: number): OfferedFile['to'] => {
    if (!mangler.chance(chance)) return undefined;
    const mode = mangler.chance(0.03) ? '160000' : mangler.oneOf(MODES);
    const bytes = Buffer.from(mode === '120000' ? makePath() : mangler.oneOf(['mine\n', 'theirs\n', '\0']), 'latin1');
    const hash = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
    blobs.set(hash, mangler.chance(0.02) ? Buffer.from(mangler.bytes(bytes)) : bytes);
    return { mode, hash };
  };
  const makeFile = (): OfferedFile => ({
    name: makePath(),
    ...{ from: makeVersion(0.3), to: makeVersion(0.9), shared: makeVersion(0.2) },
  });
  const files = [makeFile(), ...mangler.several(3, makeFile)];
  return {
    origin,
    list: async () => files,
    async *read(hashes): AsyncGenerator<Uint8Array> {
      for (const hash of hashes) yield deflateRawSync(blobs.get(hash) ?? '');
    },
  };
}

/** Maps each path in a folder, one character for each byte, to its mode and its content or target. */
function readTree(folder: string, tree: Map<string, string> = new Map()): Map<string, string> {
  for (const name of fs.readdirSync(Buffer.from(folder, 'latin1'), 'latin1')) {
    const path = `${folder}/${name}`;
    const bytes = Buffer.from(path, 'latin1');
    const stats = fs.lstatSync(bytes);
    const content = stats.isSymbolicLink()
      ? fs.readlinkSync(bytes)
      : stats.isFile() && fs.readFileSync(bytes, 'latin1');
    tree.set(path, `${stats.mode} ${content}`);
    if (stats.isDirectory()) readTree(path, tree);
  }
  return tree;
}
