// Plans a change to a file as a diff, and makes it only if the file is still what the diff was made from.
import { mkdir, open, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ToolResult } from '../agent.ts';
import { REDACTED } from '../secrets.ts';
import { compare } from './compare.ts';
import { endsLinesWithCr } from './lines.ts';
import { planToRead, requireFile, requireUnmoved, type Target } from './target.ts';
import { type Plan, ToolFailure } from './tool.ts';

/** A change holds several copies of the file in memory. */
const MAX_FILE_BYTES = 4 * 2 ** 20;

/** `change` gets undefined for a file that is not there. */
export async function planChange(target: Target, change: (before: Buffer | undefined) => Buffer): Promise<Plan> {
  try {
    const before = await contentOf(target);
    const after = change(before);
    if (before && after.includes(REDACTED) && !before.includes(REDACTED)) {
      throw new ToolFailure(`${REDACTED} stands for a key, and writing it would lose the key: edit around it.`);
    }
    const { diff, summary } = compare(inLines(before), inLines(after));
    return {
      subject: target.shown,
      action: { kind: 'write', path: target.path, diff },
      async run(): Promise<ToolResult> {
        await save(target, before, after);
        return { status: 'ok', text: `${before ? 'Changed' : 'Created'} ${target.shown} (${summary}).`, summary };
      },
    };
  } catch (error) {
    // Why a change fails tells the model something of the file, so it is judged as a read.
    return planToRead(target, () => Promise.reject(error));
  }
}

function inLines(bytes: Buffer | undefined): string {
  const text = bytes?.toString() ?? '';
  return endsLinesWithCr(text) ? text.replaceAll('\r', '\n') : text;
}

async function contentOf(target: Target): Promise<Buffer | undefined> {
  const stats = await stat(target.real).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!stats) return undefined;
  requireFile(stats, target);
  if (stats.size > MAX_FILE_BYTES) throw new ToolFailure(`${target.shown} is over 4 MiB: change it with bash.`);
  return readFile(target.real);
}

async function save(target: Target, before: Buffer | undefined, after: Buffer): Promise<void> {
  requireUnmoved(target);
  const now = await contentOf(target);
  if (before ? !now?.equals(before) : now) {
    throw new ToolFailure(`${target.shown} changed while this call waited, so it was left alone: read it again.`);
  }
  if (before) return overwrite(target.real, before.length, after);
  await mkdir(dirname(target.real), { recursive: true });
  await writeFile(target.real, after, { flag: 'wx' });
}

/** In place, which keeps mode, owner and hard links. The file grows first, so a full disk leaves it as it was. */
async function overwrite(path: string, oldLength: number, bytes: Buffer): Promise<void> {
  const file = await open(path, 'r+');
  try {
    await writeFile(path, bytes.subarray(oldLength), { flag: 'a' }).catch(async (error: unknown) => {
      await file.truncate(oldLength);
      throw error;
    });
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
  } finally {
    await file.close();
  }
}
