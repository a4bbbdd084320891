// What to make of a reply that says nothing, or that was cut off at the limit on length.
import type { Step } from '../step.ts';
import type { Failure, Reply } from './model.ts';
import { saidIn } from './side.ts';

const CALL_CUT = `This call was cut off at the limit on a reply's length, so it did not run. Do it in smaller calls, \
such as a short write and then edits that add to it.`;

/** Thinking alone is nothing that a person or a tool gets. */
export function isEmpty(reply: Reply): boolean {
  return !saidIn(reply) && !reply.content.some(({ type }) => type === 'toolCall');
}

export function emptiness({ content, outOfRoom }: Reply): Failure {
  const thought = content.some((block) => block.type === 'thinking' || (block.type === 'text' && block.text.trim()));
  const mend = 'send a message to try again, or use another model';
  if (outOfRoom) return { kind: 'final', cause: 'The model reached its limit on length before it replied', mend };
  return {
    kind: 'final',
    cause: thought ? 'The model only thought, and gave no reply' : "The model's reply was empty",
    mend,
  };
}

/** Its last call must not run if it was cut off: half of a command or a file can still be well-formed. */
export function contentOf({ content, outOfRoom }: Reply): Step['content'] {
  const last = content.findLast(({ type }) => type === 'toolCall');
  return content.map((block) => (outOfRoom && block === last ? { ...block, argumentsError: CALL_CUT } : block));
}
