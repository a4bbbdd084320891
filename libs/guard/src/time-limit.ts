// Aborts work on untrusted input when it takes too long, or exceeds one of the runtime's size limits.
import { createContext, Script } from 'node:vm';
import { codeOf } from '@belay/home';

/** Uses `node:vm`, because a script's timeout is the only way to interrupt a parser or a regular expression. */
export function createTimeLimit<Result>(timeout: number, fallback: Result): (work: () => Result) => Result {
  const script = new Script('work()');
  const context = createContext({});
  return (work) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout });
    } catch (error) {
      // RangeError means a stack overflow or an oversized string. SyntaxError means an oversized regular expression.
      const tooLarge = error instanceof RangeError || error instanceof SyntaxError;
      if (tooLarge || codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return fallback;
      throw error;
    } finally {
      context.work = undefined;
    }
  };
}
