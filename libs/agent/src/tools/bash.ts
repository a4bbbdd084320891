// The bash tool: runs a command in a process group of its own, and streams what it prints.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { ToolResult } from '../agent.ts';
import { redactedText, toolEnvironment } from '../secrets.ts';
import { Output } from './output.ts';
import { endGroup } from './process-group.ts';
import { Argument, defineTool, type Tool, type ToolContext, ToolFailure } from './tool.ts';

/**
 * Joins both streams in the order they were written, through a real pipe: Node's own are sockets, on which
 * `> /dev/stderr` fails. A background process can keep `cat` going, so the exit status comes out on stderr.
 * The wrapper sits out a SIGTERM, to pass on the command's last words and to leave no zombie.
 */
const WRAPPER = `exec 3>&2 2>/dev/null; trap : TERM
{ trap : TERM; "$BASH" -c "$1" 2>&1 3>&-; echo $? >&3; } | { trap '' TERM; cat; }`;
const KILLED = 128 + 9;
/** Nobody is there to page or to type. */
const UNATTENDED = { PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0', TERM: 'dumb' };
/** How long after the command's end its pipe may stay open, before a background process is taken to hold it. */
const DRAIN_MS = 500;
/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 128_000;
const LEFT_RUNNING = '[A background process is still running, and its output is now closed: redirect it to a file.]';

export const bash: Tool = defineTool({
  name: 'bash',
  description: `Run a command with bash in the workspace, and get its output. Each call is a new shell with no stdin \
and no terminal. Start a server with & and redirect its output to a file.`,
  schema: z.object({
    command: Argument.min(1).refine((text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES, 'Is over 128 KB'),
    timeout: z.number().min(0).max(86_400).optional().describe('Seconds after which to end the command'),
  }),
  plan: ({ command, timeout }, context) => ({
    subject: command,
    action: { kind: 'run', command },
    run: () => run(command, timeout, context),
  }),
});

async function run(command: string, timeout: number | undefined, context: ToolContext): Promise<ToolResult> {
  const child = spawn('bash', ['-c', WRAPPER, 'bash', command], {
    cwd: context.workspace,
    env: { ...toolEnvironment(context.settings), ...UNATTENDED, PWD: context.workspace },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const { pid, stdout, stderr } = child;
  if (pid === undefined) {
    const [error] = await once(child, 'error');
    throw new ToolFailure(`bash could not start in ${context.workspace} (${error.code}): check that both are there.`);
  }
  child.unref();
  const exited = new Promise<number>((resolve) => {
    stderr.once('data', (status: Buffer) => resolve(Number(status.toString()))).once('close', () => resolve(KILLED));
  });

  const output = new Output(context);
  const ending = Promise.withResolvers<'stopped' | 'timed out'>();
  const stop = (): void => ending.resolve('stopped');
  context.signal.addEventListener('abort', stop);
  const timer = timeout ? setTimeout(ending.resolve, timeout * 1000, 'timed out') : undefined;
  try {
    context.spawned(pid);
    const copied = copy(stdout, output, context);
    const outcome = await Promise.race([exited, ending.promise, copied.then(() => exited)]);
    if (typeof outcome === 'string') await endGroup(pid);
    // After a busy spell the timer comes due before the pipe is looked at, hence the extra turn of the event loop.
    const grace = sleep(DRAIN_MS, undefined, { ref: false }).then(() => nextTurn(true));
    const held = await Promise.race([copied, grace]);
    stdout.destroy();
    await copied;
    return resultOf(outcome, output.end(), held ? [LEFT_RUNNING] : [], timeout);
  } catch (error) {
    await endGroup(pid);
    throw error;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', stop);
    stdout.destroy();
    stderr.destroy();
    output.close();
  }
}

async function copy(stdout: Readable, output: Output, context: ToolContext): Promise<void> {
  for await (const text of redactedText(untilClosed(stdout), context.settings)) output.add(text);
}

async function* untilClosed(stdout: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* stdout;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
}

function resultOf(
  outcome: number | 'stopped' | 'timed out',
  printed: string,
  notes: string[],
  timeout?: number,
): ToolResult {
  const text = (...last: string[]): string => [printed.replace(/\n$/, '') || [], notes, last].flat().join('\n');
  if (outcome === 'stopped') return { status: 'stopped', text: text('[Stopped.]'), summary: outcome };
  if (outcome === 'timed out')
    return { status: 'failed', text: text(`[Timed out after ${timeout} s.]`), summary: outcome };
  if (outcome !== 0) return { status: 'failed', text: text(`[Exit status ${outcome}.]`), summary: `exit ${outcome}` };
  return { status: 'ok', text: text() || '[No output.]', summary: 'exit 0' };
}
