// Plans a change to a file as a diff, and makes it only if the file is still what the diff was made from.
import { readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isSecretFile, REDACTED } from '@belay/workspace';
import { diffTexts } from '@belay/workspace/diff';
import type { ToolResult } from '../agent.ts';
import { digestOf, MAX_FILE_BYTES } from './knowledge.ts';
import { endsLinesWithCr } from './lines.ts';
import { saveFile } from './save.ts';
import { planToRead, requireFile, requireUnmoved, type Target } from './target.ts';
import { type Plan, type ToolContext, ToolFailure } from './tool.ts';

/** A failure that tells the model nothing of what is in the file. */
export class NotRead extends ToolFailure {}

export interface Change {
  readonly after: Buffer;
  /** The model will know all that is in the file. */
  readonly isKnown: boolean;
}

/** `change` gets undefined for a file that is not there. */
export async function planChange(
  target: Target,
  context: ToolContext,
  change: (before: Buffer | undefined) => Change,
): Promise<Plan> {
  try {
    const before = await contentOf(target);
    const { after, isKnown } = change(before);
    if (marksIn(after) > marksIn(before)) {
      throw new ToolFailure(`${REDACTED} stands for a secret, and writing it would lose the secret: edit around it.`);
    }
    const { diff, summary } = diffTexts(inLines(before), inLines(after));
    return {
      subject: target.shown,
      action: { kind: 'write', path: target.path, diff },
      async run(): Promise<ToolResult> {
        const note = await keepAndSave(target, before, after, context);
        const text = `${before ? 'Changed' : 'Created'} ${target.shown} (${summary}).${note}`;
        const seen = { path: target.real, digest: digestOf(after), written: true } as const;
        return { status: 'ok', text, summary, ...(isKnown && { seen }) };
      },
    };
  } catch (error) {
    // Why a change fails tells the model something of the file, so it is judged as a read.
    const failing = planToRead(target, () => Promise.reject(error));
    // This tells it only what a list of the folder would, so nobody need be asked about the file's secrets.
    const isLikeList = error instanceof NotRead && isSecretFile(target.real) && !context.hides?.(target.path);
    return isLikeList ? { ...failing, action: { kind: 'read', path: dirname(target.real) } } : failing;
  }
}

const marksIn = (bytes: Buffer | undefined): number => (bytes?.toString('latin1') ?? '').split(REDACTED).length;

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

async function keepAndSave(
  target: Target,
  before: Buffer | undefined,
  after: Buffer,
  context: ToolContext,
): Promise<string> {
  await requireUnchanged(target, before);
  const kept = await context.keep({ path: target.real, before, after });
  let hasBegun = false;
  try {
    // Again, since a turn's first checkpoint can take seconds.
    await requireUnchanged(target, before);
    hasBegun = true;
    return await saveFile(target.real, before, after, context.workspace);
  } catch (error) {
    if (!hasBegun || (await holds(target, before))) kept?.cancel();
    throw error;
  }
}

async function holds(target: Target, bytes: Buffer | undefined): Promise<boolean> {
  const now = await contentOf(target);
  return bytes && now ? now.equals(bytes) : bytes === now;
}

async function requireUnchanged(target: Target, before: Buffer | undefined): Promise<void> {
  requireUnmoved(target);
  if (!(await holds(target, before))) {
    throw new ToolFailure(`${target.shown} changed while this call waited, so it was left alone: read it again.`);
  }
}
