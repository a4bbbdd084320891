// Handles a user's answer to a question.
import type { ControlHandler } from '../handler.ts';

export const answerQuestion: ControlHandler<'answer'> = ({ conversation, caller }, { question, choice, since }) => {
  // An engine that was restored from a backup reuses ids, so the question's time must match too.
  const isForAnother = conversation.transcript.status.questions.some(
    ({ id, at }) => id === question && at !== (since ?? at),
  );
  if (!isForAnother) conversation.calls.answer(question, { choice, device: caller.device });
};
