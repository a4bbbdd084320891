// The messages that have not run yet, as they will stand once the outbox has been delivered.
import { type ControlRequest, head, nameOf } from '@belay/conversation';
import type { Chat } from '../chat/chat.ts';
import { retires } from '../chat/outbox.ts';
import type { Block, Pending } from '../view.ts';

const PREVIEW_LENGTH = 400;

export function pendingOf(
  { timeline, outbox, uploads, edits }: Chat,
  preparing: readonly Pending[],
  blocks: readonly Block[],
  isOwn: (device: string) => boolean,
): Pending[] {
  const { queue } = timeline.status;
  let pending = queue.map(({ id, body, steer, device, files = [] }): Pending => {
    const from = isOwn(device.id) ? undefined : device.name;
    return { id, state: 'queued', text: body.text, files: files.map(nameOf), steer: !!steer, from };
  });
  const isShown = (id: string): boolean =>
    pending.some((each) => each.id === id) || blocks.some((block) => block.kind === 'message' && block.message === id);
  for (const request of outbox.requests) {
    const place = pending.findIndex((each) => retires(request).includes(each.id));
    pending = pending.filter((each) => !retires(request).includes(each.id));
    if (request.kind !== 'message' || isShown(request.id)) continue;
    pending.splice(place < 0 ? pending.length : place, 0, { ...waiting(request), progress: uploads.progress(request) });
  }
  pending = pending.map((each) => (edits.holdsOn(each.id).length > 0 ? { ...each, heldForEdit: true } : each));
  return [...pending, ...preparing.filter(({ id }) => !isShown(id))];
}

export function waiting({ id, text, steer, files = [] }: ControlRequest<'message'>): Pending {
  return { id, state: 'waiting to send', text: head(text, PREVIEW_LENGTH), files: files.map(nameOf), steer: !!steer };
}
