// Builds the message for `--once` from its argument, followed by anything that is piped or redirected to stdin.
import { fstatSync } from 'node:fs';
import type { Input } from './input.ts';
import { remark } from './output.ts';

/** How long to wait for stdin. Many programs give their child a pipe that they never write to or close. */
const SILENCE_MS = 3_000;
const HOW_TO_WAIT = 'To wait for a slow command, pipe the whole message to `--once -`';

export interface OnceMessage {
  readonly text: string;
  /** Returns an error message if data arrived on stdin after the message was sent without it. */
  missed?(): string | undefined;
}

export async function onceMessage(argument: string, input: Input): Promise<OnceMessage> {
  if (argument === '-') return { text: await readAll(input) };
  const stdin = fstatSync(0);
  const piped = stdin.isFIFO() || stdin.isSocket();
  // Stdin is a terminal, or /dev/null, which nohup opens for writing only. Neither must be read.
  if (!piped && !stdin.isFile()) return { text: argument };
  if (!piped) return { text: joined(argument, await readAll(input)) };

  const begun = input.hasText();
  if (!(await settlesWithin(begun, SILENCE_MS))) {
    remark(
      `Nothing came on stdin in ${SILENCE_MS / 1000} s, so the message goes without it. ${HOW_TO_WAIT}; ` +
        'to skip this wait, add `</dev/null`.',
    );
    let late = false;
    const note = (came: unknown): void => {
      late = Boolean(came);
    };
    begun.then(note, note);
    const sentence = `Data came on stdin after the message had gone, and was not sent. ${HOW_TO_WAIT}.`;
    return { text: argument, missed: () => (late ? sentence : undefined) };
  }
  const data = readAll(input);
  if (!(await settlesWithin(data, SILENCE_MS))) remark('Reading stdin: the message goes when it ends.');
  return { text: joined(argument, await data) };
}

async function readAll(input: Input): Promise<string> {
  const text = await input.rest();
  if (!input.isUtf8) remark('Some bytes on stdin are not UTF-8, and go as U+FFFD: --attach sends a file as it is.');
  return text;
}

function joined(argument: string, data: string): string {
  if (data.trim() === '') return argument;
  return argument === '' ? data : `${argument}\n\n${data}`;
}

/** Resolves with whether `work` finished within `ms`. Rejects if `work` rejects within that time. */
function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    // Timers run before reads, so a process that was suspended or busy reads once more before it gives up.
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}
