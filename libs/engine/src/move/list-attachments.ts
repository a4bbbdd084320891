// Finds the attachments that go with a conversation, and the files that they consist of.
import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { deriveId } from '@belay/conversation';
import type { Summary } from '@belay/wire';
import { contains, walk } from '@belay/workspace';
import { readStamp } from '../files/read-stamp.ts';
import { safeName } from '../files/save-attachment.ts';
import type { Store } from '../store/store.ts';
import { isPlainPath, type MovedAttachment } from './part-formats.ts';

export interface AttachmentFile {
  readonly path: string;
  /** Its path in the target's folder of attachments. */
  readonly name: string;
  readonly size: number;
}

/** Leaves out added folders, what has gone, and what is in the workspace and so travels with that. */
export function listAttachments(store: Store, { id, workspace }: Summary, home: string): MovedAttachment[] {
  return store.movedRows.listAttachments(id).flatMap(({ path, kind, hash, name, stamp }): MovedAttachment[] => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const isOwn = contains(home, path);
    if (kind === 'folder' || (!isOwn && contains(workspace, path))) return [];
    if (!stats?.isFile() && !stats?.isDirectory()) return [];
    const saveAs = isOwn ? basename(path) : `${deriveId(path).slice(0, 8)}-${safeName(basename(path))}`;
    const upload = hash && name && readStamp(path) === stamp ? { hash, name } : undefined;
    return [{ path, saveAs, isFolder: stats.isDirectory(), upload }];
  });
}

/** Follows no link. */
export function* listFiles({ path, saveAs, isFolder }: MovedAttachment): Generator<AttachmentFile> {
  const inside = isFolder ? walk(Buffer.from(path), () => false) : [{ path: Buffer.from(path) }];
  for (const entry of inside) {
    const file = entry.path.toString();
    const name = saveAs + file.slice(path.length);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && isPlainPath(name)) yield { path: file, name, size: stats.size };
  }
}
