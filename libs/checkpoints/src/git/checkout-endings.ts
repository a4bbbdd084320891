// Works out the line endings that git gives a file when it checks it out, as gitattributes(5) describes.
import type { FileName } from '../files/file-name.ts';
import { awaitAll, type Git, undefinedOnFailure } from './git.ts';

export type Ending = '\n' | '\r\n';

const ATTRIBUTES = ['text', 'crlf', 'eol', 'filter'];
/** The values of `text`, and of the older `crlf`, that turn conversion on. */
const CONVERTING = ['set', 'auto', 'input'];

/** Leaves out the files that git does not convert, and all of them outside a repository. It runs no filter. */
export async function readCheckoutEndings(git: Git, names: readonly FileName[]): Promise<Map<FileName, Ending>> {
  const endings = new Map<FileName, Ending>();
  if (names.length === 0) return endings;
  const [records = [], autocrlf, coreEol] = await awaitAll([
    undefinedOnFailure(git.records(['check-attr', '-z', '--stdin', ...ATTRIBUTES], Infinity, names)),
    git.tryRun(['config', '--type=bool-or-str', 'core.autocrlf']),
    git.tryRun(['config', 'core.eol']),
  ]);
  const forAll = autocrlf === 'true' ? '\r\n' : autocrlf?.toLowerCase() === 'input' ? '\n' : undefined;
  const forText = forAll ?? (coreEol?.toLowerCase() === 'crlf' ? '\r\n' : '\n');
  // Each attribute of each file has three records: the file, the attribute and its value.
  for (let at = 0; at < records.length; at += 3 * ATTRIBUTES.length) {
    const [text, crlf, eol, filter] = ATTRIBUTES.map((_, each) => records[at + 3 * each + 2]);
    const kind = [text, crlf].find((value = '') => value === 'unset' || CONVERTING.includes(value));
    // A filter decides the file's bytes, and belay does not run it.
    if (kind === 'unset' || (filter !== 'unspecified' && filter !== 'unset')) continue;
    const stated = eol === 'crlf' ? '\r\n' : eol === 'lf' || kind === 'input' ? '\n' : undefined;
    const ending = stated ?? (kind ? forText : forAll);
    if (ending) endings.set(records[at] ?? '', ending);
  }
  return endings;
}
