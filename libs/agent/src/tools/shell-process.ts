// Starts bash in a session of its own, with both of its streams joined, and a watcher that can end all that it starts.

import { once } from 'node:events';
import type { Readable } from 'node:stream';
import type { Environment } from '@belay/home';
import { codeOf } from '@belay/home';
import { createRedactor, listSecrets, toolEnvironment } from '@belay/workspace';
import { newMark, startProcess, Watcher } from '@belay/workspace/processes';
import { type ToolContext, ToolFailure } from './tool.ts';

export interface ShellProcess {
  readonly pid: number;
  readonly output: Readable;
  /** The command's exit status. What it left running may still be printing. */
  readonly exited: Promise<number>;
  readonly watcher: Watcher;
  /** Closes its output, and ends nothing. */
  close(): void;
}

/**
 * Joins both streams in the order they were written, through a real pipe: Node's own are sockets, on which
 * `> /dev/stderr` fails. A background process can keep `cat` going, so the exit status comes out on stderr.
 * The wrapper sits out a SIGTERM, to pass on the command's last words and to leave no zombie.
 */
const WRAPPER = `trap : TERM
{ trap : TERM; "$BASH" -c "$1" 2>&1 3>&-; echo $? >&3; } | { trap '' TERM; cat; }`;
const GRACE_SECONDS = 1.5;
const KILLED = 128 + 9;
/** Nobody is there to page or to type. */
const UNATTENDED = { PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0', TERM: 'dumb' };

export async function startShell(command: string, context: ToolContext): Promise<ShellProcess> {
  const { workspace, settings } = context;
  const mark = newMark();
  const script = `exec 3>&2 2>/dev/null </dev/null\n${mark.prelude}\n${WRAPPER}`;
  const args = ['--norc', '-c', script, 'bash', command];
  const env = { ...toolEnvironment(settings), ...UNATTENDED, ...mark.env, PWD: workspace };
  const child = startProcess({ program: 'bash', args, cwd: workspace, env }, { detached: true });
  const { pid, stdout, stderr } = child;
  if (pid === undefined || !stdout || !stderr) {
    const [error] = await once(child, 'error');
    throw new ToolFailure(`bash could not start in ${workspace} (${error.code}): check that both are there.`);
  }
  child.stdin.destroy();
  child.unref();
  return {
    pid,
    output: stdout,
    exited: new Promise((resolve) => {
      stderr.once('data', (status: Buffer) => resolve(Number(status.toString()))).once('close', () => resolve(KILLED));
    }),
    watcher: new Watcher({ leader: pid, mark, secondsBeforeTerm: 0, secondsBeforeKill: GRACE_SECONDS }),
    close(): void {
      for (const stream of [stdout, stderr]) stream.destroy();
    },
  };
}

/** With keys redacted and every other byte as it was, until the output ends or is closed. */
export async function* printed({ output }: ShellProcess, settings: Environment): AsyncGenerator<Buffer> {
  // Latin-1 has one character for each byte.
  const redact = createRedactor(listSecrets(settings).map((secret) => Buffer.from(secret).toString('latin1')));
  try {
    for await (const chunk of output as AsyncIterable<Buffer>) {
      const text = chunk.toString('latin1');
      const safe = redact.push(text);
      yield safe === text ? chunk : Buffer.from(safe, 'latin1');
    }
  } catch (error) {
    if (codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
  yield Buffer.from(redact.end(), 'latin1');
}
