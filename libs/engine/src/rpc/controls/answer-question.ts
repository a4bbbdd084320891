// Handles a user's answer to a question.
import type { ControlHandler } from '../handler.ts';

export const answerQuestion: ControlHandler<'answer'> = ({ transcript, calls }, request, { device }) => {
  const { question, choice, since } = request;
  // An engine that was restored from a backup reuses ids, so the question's time must match too.
  const isForAnother = transcript.status.questions.some(({ id, at }) => id === question && at !== (since ?? at));
  if (!isForAnother) calls.answer(question, { choice, device });
};
