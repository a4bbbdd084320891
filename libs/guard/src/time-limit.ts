// Stops work on a stranger's input that takes too long, or that is more than the runtime can hold.
import { createContext, Script } from 'node:vm';
import { codeOf } from '@belay/home';

/** A script's time-out is the one thing that can stop a parser or a regular expression in mid-match. */
export function timeLimit<Result>(timeout: number, otherwise: Result): (work: () => Result) => Result {
  const script = new Script('work()');
  const context = createContext({});
  return (work) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout });
    } catch (error) {
      // These two are a stack or string that is too large, and a regular expression that is.
      const tooLarge = error instanceof RangeError || error instanceof SyntaxError;
      if (tooLarge || codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return otherwise;
      throw error;
    } finally {
      context.work = undefined;
    }
  };
}
