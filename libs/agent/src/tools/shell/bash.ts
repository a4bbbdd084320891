// The bash tool: runs a command and streams its output, or leaves it running as a background job.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { ToolResult } from '../../agent.ts';
import { Argument, defineTool, type Tool, type ToolContext } from '../tool.ts';
import { CommandOutput } from './command-output.ts';
import type { Jobs } from './jobs.ts';
import { readOutput, type ShellProcess, startShell } from './shell-process.ts';

/** If the pipe stays open this long after the command ends, a background process is assumed to hold it. */
const DRAIN_MS = 500;
/** Linux limits one argument to 128 KiB. */
const MAX_COMMAND_BYTES = 128_000;
const LEFT_RUNNING = '[A background process is still running, and its output is now closed: redirect it to a file.]';

export function bashTool(jobs?: Jobs): Tool {
  return defineTool({
    name: 'bash',
    description: `Run a command with bash, and get its output and exit status. Each call is a new shell in the \
workspace, with no stdin and no terminal, so cd and variables do not carry over and nothing can prompt. Of long \
output you get both ends, and the path of a file with the rest. For a server, a watcher or anything else that takes \
many minutes, set background and do not add &.`,
    schema: z.object({
      command: Argument.min(1).refine((text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES, 'Is over 128 KB'),
      timeout: z.number().min(0).max(86_400).optional().describe('Seconds after which to end the command'),
      background: z.boolean().optional().describe('Leave it running as a job, to read or stop with the job tool'),
    }),
    plan: ({ command, timeout, background }, context) => ({
      subject: command,
      action: { kind: 'run', command },
      run: () => (background && jobs ? jobs.start(command, timeout, context) : run(command, timeout, context)),
    }),
  });
}

async function run(command: string, timeout: number | undefined, context: ToolContext): Promise<ToolResult> {
  const shell = await startShell(command, context);
  const { pid, exited, watcher } = shell;
  const output = new CommandOutput(context);
  const ending = Promise.withResolvers<'stopped' | 'timed out'>();
  const stop = (): void => ending.resolve('stopped');
  context.signal.addEventListener('abort', stop);
  if (context.signal.aborted) stop();
  const timer = timeout ? setTimeout(ending.resolve, timeout * 1000, 'timed out') : undefined;
  try {
    context.spawned(pid);
    const copied = copy(shell, output, context);
    const outcome = await Promise.race([exited, ending.promise, copied.then(() => exited)]);
    if (typeof outcome === 'string') await watcher.end();
    // On a busy event loop the timer can fire before the pipe is polled, so wait one more iteration.
    const grace = sleep(DRAIN_MS, undefined, { ref: false }).then(() => nextTurn(true));
    const held = await Promise.race([copied, grace]);
    shell.close();
    await copied;
    await (context.signal.aborted ? watcher.end() : watcher.release());
    return toResult(outcome, output.end(), held ? [LEFT_RUNNING] : [], timeout);
  } catch (error) {
    await watcher.end();
    throw error;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', stop);
    shell.close();
    output.close();
  }
}

async function copy(shell: ShellProcess, output: CommandOutput, { settings }: ToolContext): Promise<void> {
  for await (const bytes of readOutput(shell, settings)) output.add(bytes);
}

function toResult(
  outcome: number | 'stopped' | 'timed out',
  output: string,
  notes: string[],
  timeout?: number,
): ToolResult {
  const text = (...last: string[]): string => [output.replace(/\n$/, '') || [], notes, last].flat().join('\n');
  if (outcome === 'stopped') return { status: 'stopped', text: text('[Stopped.]'), summary: outcome };
  if (outcome === 'timed out')
    return { status: 'failed', text: text(`[Timed out after ${timeout} s.]`), summary: outcome };
  if (outcome !== 0) return { status: 'failed', text: text(`[Exit status ${outcome}.]`), summary: `exit ${outcome}` };
  return { status: 'ok', text: text() || '[No output.]', summary: 'exit 0' };
}
