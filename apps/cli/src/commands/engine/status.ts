// `belay engine status`.
import { askFor } from '@belay/client';
import { ago } from '@belay/client/time';
import { type EngineMessage, Refusal } from '@belay/wire';
import type { Context } from '../../context.ts';
import { count, print, printJson } from '../../output.ts';

type EngineStatus = Omit<EngineMessage<'status'>, 'type'>;

/** Returns undefined if the engine is not running. */
export async function fetchEngineStatus(context: Context): Promise<EngineStatus | undefined> {
  try {
    const answers = await askFor(context.runningEngine(), { type: 'status' }, 'status');
    return answers.map(({ type: _, ...status }) => status)[0];
  } catch (error) {
    if (error instanceof Refusal && ['engine-not-running', 'engine-stopped'].includes(error.code)) return undefined;
    throw error;
  }
}

export function describeEngine(status: EngineStatus | undefined): string {
  if (!status) return 'not running; it starts when it is needed';
  const { pid, build, started, windows } = status;
  return `running: pid ${pid}, belay ${build.version}, started ${ago(started)}, ${count(windows, 'window')}`;
}

export async function engineStatus(context: Context, { json }: { readonly json?: boolean }): Promise<undefined> {
  const status = await fetchEngineStatus(context);
  if (json) printJson({ running: status !== undefined, pid: null, ...status });
  else print(`The engine is ${describeEngine(status)}.`);
}
