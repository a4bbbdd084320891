// How a command's usage is tied to its code, which loads only when it runs.
import type { Context } from '../context.ts';

/** Takes its arguments and flags as commander parsed them. Resolves with its exit status, or with nothing for 0. */
type Action = (context: Context, ...args: never[]) => Promise<number | undefined>;

export type Run = (load: () => Promise<Action>) => (...args: unknown[]) => Promise<void>;

export function runner(script: string): Run {
  return (load) =>
    async (...args) => {
      const [action, { Context }] = await Promise.all([load(), import('../context.ts')]);
      process.exitCode = await action(new Context(script), ...(args as never[]));
    };
}
