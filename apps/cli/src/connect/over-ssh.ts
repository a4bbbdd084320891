// `--host`: connects to a machine over ssh.
import type { DialOptions } from '@belay/client';
import type { TerminalOptions } from '@belay/terminal';
import { splitDestination, sshTransport } from '@belay/transports/ssh';
import { systemClock } from '@belay/wire';
import type { Context } from '../context.ts';
import { hasTerminal, TERMINAL } from '../has-terminal.ts';
import { createSshPrompter } from './ssh-prompter.ts';

interface SshDialOptions extends DialOptions, Pick<TerminalOptions, 'share'> {
  readonly dir: string;
}

/** `written` is `DEST[:DIR]`. With `batch` there are no prompts or progress, and an unknown host is refused. */
export function connectOverSsh(
  context: Context,
  written: string,
  { batch = false, env = process.env } = {},
): SshDialOptions {
  const { destination, dir } = splitDestination(written);
  const { home, program } = context;
  const person = batch ? undefined : createSshPrompter(destination.written, hasTerminal() ? TERMINAL : undefined);
  const transport = sshTransport({ destination, home, program, env, clock: systemClock, person, batch });
  return { ...context.dialOptions(transport), dir, share: person?.share };
}
