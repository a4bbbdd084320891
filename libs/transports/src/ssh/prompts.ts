// Brings ssh's prompts to the person. ssh runs a program for each, and that program calls back on a socket.
import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { createFile } from '@belay/home';
import * as z from 'zod/mini';
import { nextLine, parseLine } from '../lines.ts';
import { listenAt } from '../local/listen.ts';
import type { Attempt, Complaints } from './session.ts';
import type { SshOptions } from './transport.ts';

/** It is the same for every build, so that windows of two builds can share it. */
const ASKPASS = '#!/bin/sh\nexec "$BELAY_ASK_RUNTIME" $BELAY_ASK_FLAGS "$BELAY_ASK_SCRIPT" engine askpass -- "$1"\n';
/** ssh does not tell the program whether to hide the answer. */
const YES_OR_NO = /\(yes\/no|type 'yes'/;

/** `kind` is ssh's SSH_ASKPASS_PROMPT. */
const askedSchema = z.object({ text: z.string(), kind: z.optional(z.string()) });
export type Asked = z.infer<typeof askedSchema>;

export interface Prompts {
  /** For ssh. */
  readonly env: Record<string, string>;
  close(): void;
}

export async function answerPrompts(
  { home, program, env }: SshOptions,
  attempt: Attempt,
  complaints: Complaints,
): Promise<Prompts> {
  const askpass = home.run('askpass');
  createFile(askpass, ASKPASS);
  chmodSync(askpass, 0o700);
  const path = join(dirname(home.socket), `ask.${randomBytes(3).toString('hex')}`);
  const close = await listenAt(path, (socket) => void answer(socket, attempt, complaints));
  if (attempt.signal.aborted) close();
  else attempt.signal.addEventListener('abort', close);
  return {
    close,
    env: {
      SSH_ASKPASS: askpass,
      SSH_ASKPASS_REQUIRE: 'force',
      // Before 8.4, ssh runs the program only if there seems to be a display.
      DISPLAY: env.DISPLAY || 'none',
      BELAY_ASK_SOCKET: path,
      BELAY_ASK_RUNTIME: program.runtime,
      BELAY_ASK_FLAGS: program.flags.join(' '),
      BELAY_ASK_SCRIPT: program.script,
    },
  };
}

async function answer(socket: Socket, { ask, tell, signal }: Attempt, complaints: Complaints): Promise<void> {
  const gone = new AbortController();
  socket.on('error', () => {}).once('close', () => gone.abort());
  const asked = parseLine(await nextLine(socket), askedSchema);
  socket.resume();
  if (!asked) return void socket.destroy();
  // A notice, such as to touch a key. ssh ends the program when it has had the touch.
  if (asked.kind === 'none') {
    socket.once('close', () => tell(undefined));
    return tell(asked.text);
  }
  // What ssh has said since the last prompt is a banner, or why it asks again.
  const text = `${complaints.text}${asked.text}${asked.kind === 'confirm' ? ' (yes/no) ' : ''}`;
  complaints.clear();
  const typed = await ask?.(
    { text, secret: asked.kind !== 'confirm' && !YES_OR_NO.test(asked.text) },
    AbortSignal.any([signal, gone.signal]),
  );
  if (typed !== undefined) socket.end(`${typed}\n`);
  // Left open, so that ssh is ended before it can take no answer for an empty one and count a failed login.
  else socket.unref();
}
