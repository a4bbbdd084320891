// Sends a review's list of files, and one file's diff. Neither starts a turn, so both work while one is running.
import { toBytes } from '@belay/conversation';
import type { FileDiff } from '@belay/wire';
import type { StreamContext, StreamHandler } from '../handler.ts';
import { type ChangeNeeds, openChanges } from './read-changes.ts';
import { sendChunks } from './read-transcript.ts';

const CHUNK_BYTES = 32 * 1024;
/** Enough to fill a screen. */
const FIRST_FILES = 60;

export const listReviewedFiles: StreamHandler<'review', ChangeNeeds> = async (context, { conversation, scope }) => {
  const { id, place, checkpoints } = await openChanges(context, conversation);
  const list = await context.caller.withHeartbeat(() => checkpoints.reviews.list(id, place, scope));
  if (list.files.length > FIRST_FILES)
    context.stream.send({ type: 'first-files', list: { ...list, files: list.files.slice(0, FIRST_FILES) } });
  await sendJson(context, list);
};

export const readReviewedFile: StreamHandler<'review-file', ChangeNeeds> = async (context, request) => {
  const { id, place, checkpoints } = await openChanges(context, request.conversation);
  const read = (): Promise<FileDiff> => checkpoints.reviews.read(id, place, request.scope, request.file);
  await sendJson(context, await context.caller.withHeartbeat(read));
};

function sendJson(context: StreamContext, value: object): Promise<void> {
  const bytes = toBytes(JSON.stringify(value));
  if (bytes.length > CHUNK_BYTES) context.stream.markBulk();
  return sendChunks(context, bytes, CHUNK_BYTES);
}
