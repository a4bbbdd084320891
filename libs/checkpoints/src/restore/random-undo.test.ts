// Generates random trees and random changes by a turn's calls and by the user, and then checks an undo.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { contents, createWorkspace } from '../test-workspace.ts';

const { UNDO_SEED = '1', UNDO_RUNS = '12' } = process.env;

// The turn and the user have separate names in shared folders, so the expected result can be computed without belay.
const SHARED = ['.', 'src', 'ignored'];
const NAMES = ['a', 'b.log', 'é \n"', 'c/d', 'c/e.log', 'c/f/g', 'c'];
const pathsOf = (owner) =>
  fc.tuple(fc.constantFrom(...SHARED), fc.constantFrom(...NAMES)).map(([at, name]) => join(at, `${owner}-${name}`));
const text = fc.constantFrom('', 'one\n', 'two\r\n', '\ufeffthree', '\0\u00ff');
const acts = (owner) =>
  fc.record({
    verb: fc.constantFrom('write', 'write', 'write', 'append', 'remove', 'move', 'link', 'chmod', 'mkdir'),
    path: pathsOf(owner),
    other: pathsOf(owner),
    mode: fc.constantFrom(0o700, 0o755, 0o600, 0o644, 0o664),
    text,
  });
const events = fc.oneof(
  fc.record({ command: fc.array(acts('turn'), { maxLength: 4 }) }),
  fc.record({ tool: fc.tuple(pathsOf('turn'), text) }),
  fc.record({ user: acts('user') }),
);

/** An operation that the file system refuses, such as creating a file under a file, is skipped. */
function act(root, { verb, path, other, mode, text }) {
  const at = join(root, path);
  try {
    if (verb !== 'remove' && verb !== 'chmod') fs.mkdirSync(dirname(at), { recursive: true });
    if (verb === 'write') fs.writeFileSync(at, text);
    if (verb === 'append') fs.appendFileSync(at, text);
    if (verb === 'remove') fs.rmSync(at, { recursive: true });
    if (verb === 'move') fs.renameSync(join(root, other), at);
    if (verb === 'link') fs.symlinkSync('/nowhere/at/all', at);
    if (verb === 'chmod') fs.chmodSync(at, fs.statSync(at).isDirectory() ? mode | 0o700 : mode);
    if (verb === 'mkdir') fs.mkdirSync(at);
  } catch (error) {
    if (!error.code) throw error;
  }
}

/** Whether a file tool would write there. */
function isWritable(root, path) {
  const kinds = path.split('/').map((_, at, names) => {
    try {
      return fs.lstatSync(join(root, ...names.slice(0, at + 1)));
    } catch {
      return undefined;
    }
  });
  const last = kinds.pop();
  return kinds.every((stats) => !stats || stats.isDirectory()) && (!last || last.isFile());
}

test(
  "W2: an undo leaves exactly the user's work, and a second undo brings back the turn's",
  async () => {
    const start = fc.array(fc.oneof(acts('turn'), acts('user')), { minLength: 8, maxLength: 20 });
    const work = fc.array(events, { minLength: 3, maxLength: 7 });
    const later = fc.array(acts('user'), { maxLength: 2 });
    const property = fc.asyncProperty(fc.boolean(), start, work, later, async (isRepository, start, work, later) => {
      const here = createWorkspace();
      const [real, wanted] = [here.workspace, join(here.root, 'wanted')];
      const inBoth = (each) => [real, wanted].map((root) => act(root, each));
      for (const path of SHARED) inBoth({ verb: 'mkdir', path: join(path, 'stays') });
      inBoth({ verb: 'write', path: '.gitignore', text: '*.log\nignored\n' });
      start.forEach(inBoth);
      if (isRepository) here.commit();
      const files = (root) => ({ ...contents(root), '.git': undefined });

      await here.calls(async ({ command, tool }) => {
        for (const event of work) {
          if (event.user) inBoth(event.user);
          else if (event.command) await command(() => event.command.map((each) => act(real, each)));
          else if (isWritable(real, event.tool[0])) await tool(...event.tool);
        }
      });
      later.forEach(inBoth);
      const before = files(real);
      await here.command('/undo');
      expect(files(real)).toEqual(files(wanted));
      await here.command('/undo');
      expect(files(real)).toEqual(before);
    });
    await fc.assert(property, { seed: Number(UNDO_SEED), numRuns: Number(UNDO_RUNS), endOnFailure: true });
  },
  Number(UNDO_RUNS) * 15_000,
);
