// Handles a user's message, which may also be the reason for denying a question.
import type { ControlHandler } from '../handler.ts';
import { isOpenQuestion } from './answer-question.ts';

export const sendMessage: ControlHandler<'message'> = ({ transcript, queue, calls }, request, { device, role }) => {
  // If another window has answered first, the message is an ordinary one.
  const denies = request.denies && isOpenQuestion(request.denies, transcript.status) ? request.denies : undefined;
  const rejection = queue.add({ ...request, denies }, device, role.mayNameAnyPath);
  if (denies && !rejection) calls.answer(denies.question, { choice: 'deny', device });
  return rejection;
};
