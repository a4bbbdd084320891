// Handles a user's answer to a question.
import type { Status } from '@belay/conversation';
import type { ControlHandler } from '../handler.ts';

export const answerQuestion: ControlHandler<'answer'> = ({ transcript, calls }, request, { device }) => {
  if (isOpenQuestion(request, transcript.status)) calls.answer(request.question, { choice: request.choice, device });
};

/** An engine that was restored from a backup reuses ids, so the question's time must match too. */
export function isOpenQuestion(
  { question, since }: { readonly question: number; readonly since?: number },
  status: Status,
): boolean {
  return status.questions.some(({ id, at }) => id === question && at === (since ?? at));
}
