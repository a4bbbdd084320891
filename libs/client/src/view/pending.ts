// The messages that have not run yet, as they will stand once the outbox has been delivered.
import { type ControlRequest, head, type Queued } from '@belay/conversation';
import { retires } from '../chat/outbox.ts';
import type { Block, Pending } from '../view.ts';

const PREVIEW_LENGTH = 400;

export function pendingOf(
  queue: readonly Queued[],
  outbox: readonly ControlRequest[],
  blocks: readonly Block[],
  isOwn: (device: string) => boolean,
): Pending[] {
  let pending = queue.map(({ id, body, steer, device }): Pending => {
    return { id, state: 'queued', text: body.text, steer: !!steer, from: isOwn(device.id) ? undefined : device.name };
  });
  for (const request of outbox) {
    const { id } = request;
    const place = pending.findIndex((each) => retires(request).includes(each.id));
    pending = pending.filter((each) => !retires(request).includes(each.id));
    if (request.kind !== 'message' || queue.some((queued) => queued.id === id)) continue;
    if (blocks.some((block) => block.kind === 'message' && block.message === id)) continue;
    const waiting: Pending = {
      id,
      state: 'waiting to send',
      text: head(request.text, PREVIEW_LENGTH),
      steer: !!request.steer,
    };
    pending.splice(place < 0 ? pending.length : place, 0, waiting);
  }
  return pending;
}
