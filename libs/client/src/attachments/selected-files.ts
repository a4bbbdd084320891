// The files that a user has selected for a message: their limits, and how they become attachments when it is sent.
import {
  type Attachment,
  attachmentSchema,
  isCaptured,
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_MESSAGE_FILE_BYTES,
  nameOf,
  newId,
} from '@belay/conversation';
import { fileRefusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { DeviceFiles, PickedFile } from '../device/device-files.ts';
import { decodeRecord } from '../device/replica-keys.ts';

const selectedFileSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** Undefined for a folder that has not been copied. */
  size: z.optional(z.int()),
  /** Either the source that must still be copied, or a finished attachment. */
  from: z.union([z.object({ source: z.string() }), attachmentSchema]),
});
export type SelectedFile = z.infer<typeof selectedFileSchema>;

export const decodeSelectedFiles = (record: Uint8Array): SelectedFile[] =>
  decodeRecord(z.array(selectedFileSchema), record);

export const selectAttachment = (from: Attachment): SelectedFile => ({
  id: newId(),
  name: nameOf(from),
  size: from.size,
  from,
});

/**
 * Adds the picked files to those already selected, without duplicates. Throws a refusal if any file cannot go to
 * `machine`, which is undefined for a local engine.
 */
export function selectFiles(
  picked: readonly PickedFile[],
  machine: string | undefined,
  selected: readonly SelectedFile[] = [],
): SelectedFile[] {
  const added = picked.map(({ source, name, size, isTemporary }): SelectedFile => {
    // A local engine reads the file from its path, so no copy is needed.
    if (machine === undefined && !isTemporary) return { id: newId(), name, size, from: { path: source, size } };
    if (size !== undefined && size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(source);
    return { id: newId(), name, size, from: { source } };
  });
  const identity = ({ from }: SelectedFile): string => JSON.stringify('path' in from ? from.path : from);
  const all = [...new Map([...selected, ...added].map((file) => [identity(file), file])).values()];
  checkLimits(all);
  return all;
}

/** Copies the files that need it, and passes the attachments to `use`. A failure releases the new copies. */
export async function withFileCopies<T>(
  selected: readonly SelectedFile[],
  files: DeviceFiles | undefined,
  notify: (sentence: string) => void,
  use: (attachments: Attachment[]) => Promise<T>,
): Promise<T> {
  const attachments: Attachment[] = [];
  try {
    for (const { from, name, size } of selected) {
      if (!('source' in from)) attachments.push(from);
      else if (files && size !== undefined) attachments.push(await files.capture({ source: from.source, name }));
      else if (files?.captureFolder) attachments.push(await files.captureFolder({ source: from.source, name }, notify));
      else throw fileRefusals.copyLost(name);
    }
    // A file may have grown since it was picked.
    checkLimits(attachments.map((from) => ({ size: from.size, from })));
    return await use(attachments);
  } catch (error) {
    const fresh = attachments.filter(isCaptured).filter((each) => !selected.some(({ from }) => from === each));
    for (const { copy } of fresh) files?.release(copy);
    throw error;
  }
}

function checkLimits(selected: readonly Pick<SelectedFile, 'size' | 'from'>[]): void {
  const bytes = selected.reduce((sum, { size = 0, from }) => ('path' in from ? sum : sum + size), 0);
  if (selected.length > MAX_FILES || bytes > MAX_MESSAGE_FILE_BYTES) throw fileRefusals.tooMuch();
}
