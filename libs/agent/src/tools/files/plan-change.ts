// Plans a change to a file as a diff, and applies it only if the file has not changed since the diff was made.

import { readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isSecretFile, REDACTED, withStablePath } from '@belay/workspace';
import { diffTexts } from '@belay/workspace/diff';
import type { ToolResult } from '../../agent.ts';
import { type Plan, type ToolContext, ToolFailure } from '../tool.ts';
import { endsLinesWithCr } from './lines.ts';
import { digestContent, MAX_FILE_BYTES } from './read-state.ts';
import { saveFile } from './save.ts';
import { planToRead, requireFile, requireUnmoved, type Target, toActionPaths } from './target.ts';

const PRIVATE_NOTE = " It is in the sandbox's private folder, where commands see it and the person does not.";

/** The model has not read the file. This failure reveals nothing about the file's content. */
export class FileNotRead extends ToolFailure {}

export interface Change {
  readonly after: Buffer;
  /** After the change, the model knows the file's whole content. */
  readonly isKnown: boolean;
}

/** `change` receives undefined if the file does not exist. */
export async function planChange(
  target: Target,
  context: ToolContext,
  change: (before: Buffer | undefined) => Change,
): Promise<Plan> {
  try {
    const before = await readIfExists(target);
    const { after, isKnown } = change(before);
    if (countRedactions(after) > countRedactions(before)) {
      throw new ToolFailure(`${REDACTED} stands for a secret, and writing it would lose the secret: edit around it.`);
    }
    const { diff, summary } = diffTexts(toDiffText(before), toDiffText(after));
    return {
      subject: target.shown,
      action: { kind: 'write', ...toActionPaths(target), diff },
      async run(): Promise<ToolResult> {
        const note = await recordAndSave(target, before, after, context);
        const text = `${before ? 'Changed' : 'Created'} ${target.shown} (${summary}).${note}${target.isPrivate ? PRIVATE_NOTE : ''}`;
        const seen = { path: target.real, digest: digestContent(after), written: true } as const;
        return { status: 'ok', text, summary, ...(isKnown && { seen }) };
      },
    };
  } catch (error) {
    // The reason why a change fails reveals something about the file, so the guard judges it as a read.
    const failing = planToRead(target, () => Promise.reject(error));
    // This failure reveals no more than listing the folder would, so it needs no question about the file's secrets.
    const isLikeList = error instanceof FileNotRead && isSecretFile(target.real) && !context.isHidden?.(target.path);
    return isLikeList ? { ...failing, action: { kind: 'read', path: dirname(target.real) } } : failing;
  }
}

const countRedactions = (bytes: Buffer | undefined): number => (bytes?.toString('latin1') ?? '').split(REDACTED).length;

function toDiffText(bytes: Buffer | undefined): string {
  const text = bytes?.toString() ?? '';
  return endsLinesWithCr(text) ? text.replaceAll('\r', '\n') : text;
}

async function readIfExists(target: Target): Promise<Buffer | undefined> {
  const stats = await stat(target.real).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!stats) return undefined;
  requireFile(stats, target);
  if (stats.size > MAX_FILE_BYTES) throw new ToolFailure(`${target.shown} is over 4 MiB: change it with bash.`);
  return withStablePath(target.real, (stable) => readFile(stable));
}

async function recordAndSave(
  target: Target,
  before: Buffer | undefined,
  after: Buffer,
  context: ToolContext,
): Promise<string> {
  await requireUnchanged(target, before);
  const kept = await context.recordWrite({ path: target.real, before, after });
  let hasBegun = false;
  try {
    // Checked again, since a turn's first checkpoint can take seconds.
    await requireUnchanged(target, before);
    hasBegun = true;
    return await saveFile(target.real, before, after, context.workspace);
  } catch (error) {
    if (!hasBegun || (await hasContent(target, before))) kept?.cancel();
    throw error;
  }
}

async function hasContent(target: Target, bytes: Buffer | undefined): Promise<boolean> {
  const now = await readIfExists(target);
  return bytes && now ? now.equals(bytes) : bytes === now;
}

async function requireUnchanged(target: Target, before: Buffer | undefined): Promise<void> {
  requireUnmoved(target);
  if (!(await hasContent(target, before))) {
    throw new ToolFailure(`${target.shown} changed while this call waited, so it was left alone: read it again.`);
  }
}
