// Shows ssh's prompts and progress line at this terminal, whether or not a window is open.
import { closeSync, openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { ReadStream } from 'node:tty';
import { sanitize, sanitizeLine } from '@belay/client/sanitize';
import type { SharedTerminal, TerminalOptions } from '@belay/terminal';
import type { Prompt, Prompter } from '@belay/transports/ssh';

/** `terminal` is the path of the terminal to prompt on, if the process has one. */
export function createSshPrompter(
  machine: string,
  terminal: string | undefined,
): Prompter & Pick<TerminalOptions, 'share'> {
  const progress = new ProgressLine();
  let window: SharedTerminal | undefined;
  let asking: Promise<unknown> = Promise.resolve();

  const ask = (path: string, prompt: Prompt, signal: AbortSignal): Promise<string | undefined> => {
    const answer = asking.then(() => {
      progress.show(undefined);
      if (!window) return askAtTerminal(path, prompt, signal);
      const text = `logging in to ${machine} · ctrl-c closes this window and keeps your draft\n\n${prompt.text}`;
      return window.borrow(() => askAtTerminal(path, { ...prompt, text }, signal), signal);
    });
    asking = answer.catch(() => {});
    return answer;
  };

  return {
    ask: terminal ? (prompt, signal) => ask(terminal, prompt, signal) : undefined,
    tell(line, share) {
      const percent = share === undefined ? '' : ` ${Math.floor(share * 100)}%`;
      const plain = line && sanitizeLine(line);
      if (window) window.say(plain && plain + percent);
      else progress.show(plain, percent);
    },
    async share(opened) {
      await asking;
      progress.show(undefined);
      window = opened;
    },
  };
}

/** A line on stderr that is rewritten in place. If stderr is not a terminal, each new message is printed once. */
export class ProgressLine {
  #shown = '';

  show(line: string | undefined, percent = ''): void {
    const { isTTY, columns } = process.stderr;
    const next = line ? line + (isTTY ? percent : '') : '';
    if (next === this.#shown) return;
    if (isTTY) {
      const wrapped = Math.floor(Math.max(0, this.#shown.length - 1) / (columns || Number.POSITIVE_INFINITY));
      process.stderr.write(`${'\r\x1b[K\x1b[A'.repeat(wrapped)}\r\x1b[K${next}`);
    } else if (line) process.stderr.write(`${line}\n`);
    this.#shown = next;
  }
}

/** Prompts on the terminal device itself, as ssh does, so that it works when stdin and stdout are pipes. */
async function askAtTerminal(path: string, { text, secret }: Prompt, signal: AbortSignal): Promise<string | undefined> {
  const screen = openSync(path, 'w');
  const input = process.stdin.isTTY ? process.stdin : new ReadStream(openSync(path, 'r'));
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (!secret) writeSync(screen, chunk);
      done();
    },
  });
  const lines = createInterface({ input, output, terminal: true, historySize: 0 });
  const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  if (secret) writeSync(screen, sanitize(text));
  // Ctrl-C, Ctrl-D and an aborted signal all mean that there is no answer.
  const answer = await Promise.race([lines.question(sanitize(text), { signal }).catch(() => undefined), closed]);
  lines.close();
  if (secret || answer === undefined) writeSync(screen, '\n');
  if (input !== process.stdin) input.destroy();
  closeSync(screen);
  return answer;
}
