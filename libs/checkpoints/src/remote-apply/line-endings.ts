// Gives another machine's versions of a file the line endings that the file has here. Git may convert them on one
// machine only, and every line would then be a conflict. A new file gets those that git would give it here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OfferedFile } from '@belay/wire';
import { type Change, isRegular, isSame, type Version } from '../files/change.ts';
import { type FileName, listParents } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import { type Ending, readCheckoutEndings } from '../git/checkout-endings.ts';
import { Git } from '../git/git.ts';
import { hashBlob } from '../git/loose-objects.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';
import type { LoggedVersion } from './applied-log.ts';
import { listVersions } from './offer.ts';

const ATTRIBUTES_FILE = '.gitattributes';

interface Candidate {
  readonly name: FileName;
  /** The ending of the file here, and every version that the other machine is known to have had. */
  readonly ending: Ending;
  readonly hashes: readonly string[];
  readonly isNew?: boolean;
}

/** A file stays as it is if the conversation has itself changed its line endings. */
export async function matchLineEndings(
  context: WorkspaceContext,
  files: readonly OfferedFile[],
  logged: readonly LoggedVersion[],
): Promise<{ readonly files: readonly OfferedFile[]; readonly logged: readonly LoggedVersion[] }> {
  const candidates = await listCandidates(context, files, logged);
  if (candidates.length === 0) return { files, logged };
  const converted = new Map<FileName, Map<string, string>>();
  async function* convertAll(folder: string): AsyncGenerator<Buffer> {
    const read = (hash: string): string => readFileSync(join(folder, hash), 'latin1');
    for await (const { name, ending, hashes, isNew } of timeSlice(candidates, context.signal)) {
      if (!hashes.every((hash) => hasOnly(read(hash), ending === '\n' ? '\r\n' : '\n'))) continue;
      if (isNew && hashes.some((hash) => looksBinary(read(hash)))) continue;
      const results = new Map<string, string>();
      for (const hash of hashes) {
        const bytes = Buffer.from(read(hash).replace(/\r?\n/g, ending), 'latin1');
        results.set(hash, hashBlob(bytes));
        yield bytes;
      }
      converted.set(name, results);
    }
  }
  const { repo } = context;
  await repo.unpack([...new Set(candidates.flatMap(({ hashes }) => hashes))], (folder) =>
    repo.putAll(convertAll(folder)),
  );
  const convert = (name: FileName, version: Version | undefined): Version | undefined =>
    version && { ...version, hash: converted.get(name)?.get(version.hash) ?? version.hash };
  return {
    files: files.map(({ name, from, to, shared, ...rest }) => ({
      ...{ ...rest, name },
      ...{ from: convert(name, from), to: convert(name, to), shared: convert(name, shared) },
    })),
    logged: logged.map(({ name, version, start, ...rest }) => ({
      ...{ ...rest, name },
      ...{ version: convert(name, version), start: convert(name, start) },
    })),
  };
}

async function listCandidates(
  { workspace, settings, signal, repo }: WorkspaceContext,
  files: readonly OfferedFile[],
  logged: readonly LoggedVersion[],
): Promise<Candidate[]> {
  const [readCurrent, histories] = [createCurrentReader(workspace), Map.groupBy(logged, ({ name }) => name)];
  const candidates = new Map<FileName, Candidate>();
  const added = new Map<FileName, Change>();
  const hashesOfNew = new Map<FileName, string[]>();
  for await (const file of timeSlice(files, signal)) {
    const { name } = file;
    const { version: ours, bytes } = readCurrent(name) ?? {};
    if (!ours && !file.from && isRegular(file.to)) added.set(name, { name, from: undefined, to: file.to });
    const earlier = (histories.get(name) ?? []).flatMap(({ version, start }) => [version ?? [], start ?? []].flat());
    const versions = [...listVersions(file), ...earlier];
    const hashes = [...new Set(versions.map(({ hash }) => hash))];
    if (added.has(name) && versions.every(isRegular)) hashesOfNew.set(name, hashes);
    if (!isRegular(ours) || !bytes?.includes('\n') || hashes.includes(ours.hash) || !versions.every(isRegular))
      continue;
    const text = bytes.toString('latin1');
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    if (hasOnly(text, ending)) candidates.set(name, { name, ending, hashes });
  }
  const git = Git.withUserConfig(workspace, settings).with({ signal });
  for (const [name, ending] of await readCheckoutEndings(
    git,
    [...hashesOfNew.keys()].filter(createAttributesCheck(files)),
  ))
    candidates.set(name, { name, ending, hashes: hashesOfNew.get(name) ?? [], isNew: true });
  // A renamed file keeps the ending that it has here under its old name.
  const deleted = files.flatMap(({ name, from, to }) =>
    candidates.has(name) && from && !to ? { name, from, to } : [],
  );
  for (const [oldName, name] of await repo.findRenames([...deleted, ...added.values()])) {
    const [old, to] = [candidates.get(oldName), added.get(name)?.to];
    if (old && to) candidates.set(name, { name, ending: old.ending, hashes: [...old.hashes, to.hash] });
  }
  return [...candidates.values()];
}

/** Returns a test of whether a file's attributes here will still hold once the changes are applied. */
function createAttributesCheck(files: readonly OfferedFile[]): (name: FileName) => boolean {
  const changed = new Set(files.flatMap(({ name, from, to }) => (isSame(from, to) ? [] : name)));
  return (name) =>
    !changed.has(ATTRIBUTES_FILE) && !listParents(name).some((each) => changed.has(`${each}/${ATTRIBUTES_FILE}`));
}

/** Git's own test, for a file that has no NUL: more than one control character for every 128 others. */
function looksBinary(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is counted
  const controls = text.length - text.replace(/[\x01-\x07\x0b\x0e-\x1a\x1c-\x1f\x7f]/g, '').length;
  return controls > (text.length - controls) >> 7;
}

/** Whether it is text, and has no other line ending. */
const hasOnly = (text: string, ending: Ending): boolean =>
  !text.includes('\0') && !(ending === '\n' ? /\r/ : /\r(?!\n)|(?<!\r)\n/).test(text);
