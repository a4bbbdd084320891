// Copies a folder into the upload spool, as one archive.
import type { PickedFile } from '@belay/client';
import { ARCHIVE_EXTENSION, type Captured } from '@belay/conversation';
import type { Homes } from '@belay/workspace';
import { listFolder } from './list-folder.ts';
import { packFolder } from './pack-folder.ts';
import type { UploadSpool } from './upload-spool.ts';

export async function captureFolder(
  { source, name }: PickedFile,
  spool: UploadSpool,
  homes: Homes,
  notify: (sentence: string) => void,
): Promise<Captured> {
  const { entries, notices } = await listFolder(source, homes);
  const archive = await spool.storeStream(name + ARCHIVE_EXTENSION, packFolder(entries));
  for (const sentence of notices) notify(sentence);
  return { ...archive, folder: true };
}
