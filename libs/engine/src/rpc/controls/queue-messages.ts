// Handles the requests that add a message to the queue, edit or withdraw one, or resume a paused queue.
import type { ControlHandler } from '../handler.ts';

export const checkMessage: ControlHandler<'message'> = ({ conversation }, request) =>
  conversation.queue.assertFits(request);

export const queueMessage: ControlHandler<'message'> = ({ conversation, caller, attachments }, request) =>
  conversation.queue.add(request, caller.device, (file) =>
    attachments.resolve(conversation.store.id, file, caller.role.mayNameAnyPath),
  );

export const withdraw: ControlHandler<'withdraw'> = ({ conversation }, { messages }) =>
  conversation.queue.withdraw(messages);

export const hold: ControlHandler<'hold'> = ({ conversation, caller }, request) =>
  conversation.queue.hold(request, caller.device);

export const release: ControlHandler<'release'> = ({ conversation }, { holds }) => conversation.queue.release(holds);

export const resumeQueue: ControlHandler<'go'> = ({ conversation }, { message }) => conversation.queue.resume(message);
