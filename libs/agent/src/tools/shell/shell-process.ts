// Starts bash in its own session, with stdout and stderr joined, and a watcher that can end all its descendants.

import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { Environment } from '@belay/home';
import { codeOf } from '@belay/home';
import type { Cancel } from '@belay/wire';
import { createRedactor, listSecrets, toolEnvironment } from '@belay/workspace';
import { type Mark, newMark, startProcess, Watcher } from '@belay/workspace/processes';
import type { SandboxedCall, SandboxedProcess } from '../../sandbox.ts';
import { type ToolContext, ToolFailure } from '../tool.ts';
import { IN_TERMINAL, writeReadlineSettings } from './terminal.ts';

export interface ShellProcess {
  readonly pid: number;
  readonly mark: Mark;
  /** Resolves with the exit status. Background processes may still be printing. */
  readonly exited: Promise<number>;
  readonly watcher: Watcher;
  readonly sandboxed: SandboxedProcess | undefined;
  /** What it may do in the sandbox. Undefined if it runs outside. */
  readonly call: SandboxedCall | undefined;
  /** What is written here is typed into its terminal, if it has one. */
  readonly keyboard: Writable | undefined;
  /** Sends the rest of the output to `sink`, in place of any earlier one. Resolves when the output ends or is closed. */
  follow(sink: (bytes: Buffer) => unknown): Promise<void>;
  /** Calls back once the command has run this long, by default not counting time spent waiting for the user. */
  afterRunning(seconds: number, callback: () => void, mayPause?: boolean): Cancel;
  /** Closes the output streams without ending any process. */
  close(): void;
}

/**
 * Joins stdout and stderr in the order they were written, through a real pipe: Node's pipes are sockets, on which `>
 * /dev/stderr` fails. A background process can keep `cat` running, so the exit status is sent on stderr. The wrapper
 * ignores SIGTERM, so that it passes on the command's final output and leaves no zombie.
 */
const WRAPPER = `trap : TERM
{ trap : TERM; "$BASH" -c "$@" 2>&1 3>&-; echo $? >&3; } | { trap '' TERM; cat; }`;
const GRACE_SECONDS = 1.5;
const RECHECK_MS = 50;
const KILLED = 128 + 9;
/** Turns off pagers, editors and prompts, which would keep the command waiting. */
const NON_INTERACTIVE = { PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0', TERM: 'dumb' };

/** With `call`, the command runs in the sandbox. */
export async function startShell(
  command: string,
  context: ToolContext,
  call?: SandboxedCall,
  isInteractive = false,
): Promise<ShellProcess> {
  const { workspace, settings } = context;
  const mark = newMark();
  const script = `exec ${isInteractive ? '4<&3 ' : ''}3>&2 2>/dev/null </dev/null\n${mark.prelude}\n${WRAPPER}`;
  const args = ['--norc', '-c', script, 'bash', ...(isInteractive ? [IN_TERMINAL, 'bash'] : []), command];
  const readline = isInteractive && { INPUTRC: writeReadlineSettings(context.folder) };
  const env = { ...toolEnvironment(settings), ...NON_INTERACTIVE, ...readline, ...mark.env, PWD: workspace };
  const bash = { program: 'bash', args, cwd: workspace, env, hasInputPipe: isInteractive };
  const sandboxed = call && (await context.sandbox?.start(bash, call));
  const child = sandboxed?.child ?? startProcess(bash, { detached: true });
  const { pid, stdout, stderr } = child;
  if (pid === undefined || !stdout || !stderr) {
    const [error] = await once(child, 'error');
    await sandboxed?.finish('', false);
    throw new ToolFailure(`bash could not start in ${workspace} (${error.code}): check that both are there.`);
  }
  if (!sandboxed) child.stdin.destroy();
  child.unref();
  const keyboard = isInteractive ? (child.stdio[3] as Writable) : undefined;
  const exited = new Promise<number>((resolve, reject) => {
    stderr
      .once('close', () => resolve(KILLED))
      .once('data', (said: Buffer) => {
        // Anything but a number is the sandbox's own error, from before the command started.
        const status = Number(said.toString());
        if (Number.isInteger(status)) resolve(status);
        else reject(new ToolFailure(`The command did not run: ${said.toString().trim()}`));
      });
  });
  exited.catch(() => {});
  const started = performance.now();
  let currentSink: (bytes: Buffer) => unknown;
  let copied: Promise<void> | undefined;
  return {
    pid,
    mark,
    exited,
    sandboxed,
    call: sandboxed && call,
    keyboard,
    watcher: new Watcher({ leader: pid, mark, secondsBeforeTerm: 0, secondsBeforeKill: GRACE_SECONDS }),
    follow(sink): Promise<void> {
      currentSink = sink;
      copied ??= (async () => {
        for await (const bytes of readOutput(stdout, settings)) await currentSink(bytes);
      })();
      return copied;
    },
    afterRunning(seconds, callback, mayPause = true): Cancel {
      const paused = (): number => (mayPause && sandboxed?.waitedMs()) || 0;
      const remaining = (): number => seconds * 1000 - (performance.now() - started - paused());
      const check = (): void => {
        if (remaining() <= 0) callback();
        else timer = setTimeout(check, Math.max(remaining(), RECHECK_MS));
      };
      let timer = setTimeout(check, Math.max(remaining(), 0));
      return () => clearTimeout(timer);
    },
    close(): void {
      for (const stream of [stdout, stderr, keyboard]) stream?.destroy();
    },
  };
}

/** Yields the output with secrets redacted and every other byte unchanged, until it ends or is closed. */
async function* readOutput(output: Readable, settings: Environment): AsyncGenerator<Buffer> {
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
