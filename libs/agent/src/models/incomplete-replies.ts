// Handles replies that are empty, or that were cut off at the limit on output.
import type { Step } from '../step.ts';
import type { Failure, Reply } from './model.ts';
import { replyText } from './one-off-request.ts';

const CALL_CUT = `This call was cut off at the limit on a reply's length, so it did not run. Do it in smaller calls, \
such as a short write and then edits that add to it.`;

/** A reply with only thinking is empty, since it gives neither the user nor a tool anything. */
export function isEmpty(reply: Reply): boolean {
  return !replyText(reply) && !reply.content.some(({ type }) => type === 'toolCall');
}

export function emptyReplyFailure({ content, isCutOff: outOfRoom }: Reply): Failure {
  const thought = content.some((block) => block.type === 'thinking' || (block.type === 'text' && block.text.trim()));
  const fix = 'send a message to try again, or use another model';
  if (outOfRoom) return { kind: 'final', cause: 'The model reached its limit on length before it replied', fix };
  return {
    kind: 'final',
    cause: thought ? 'The model only thought, and gave no reply' : "The model's reply was empty",
    fix,
  };
}

/** The last call of a cut-off reply must not run: half of a command or a file can still be well-formed. */
export function runnableContent({ content, isCutOff: outOfRoom }: Reply): Step['content'] {
  const last = content.findLast(({ type }) => type === 'toolCall');
  return content.map((block) => (outOfRoom && block === last ? { ...block, argumentsError: CALL_CUT } : block));
}
