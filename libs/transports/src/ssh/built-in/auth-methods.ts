// The built-in client's authentication methods, in OpenSSH's order: agent, key files, keyboard-interactive, password.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ssh2, { type AnyAuthMethod, type KeyboardInteractiveAuthMethod, type ParsedKey } from 'ssh2';
import type { SshAttempt } from '../session.ts';

const KEY_FILES = ['id_ed25519', 'id_ecdsa', 'id_rsa'];
const MAX_TRIES = 3;

interface AuthOptions {
  readonly username: string;
  readonly host: string;
  /** The user's `.ssh` folder. */
  readonly folder: string;
  readonly agent: string | undefined;
  readonly attempt: SshAttempt;
  /** Whether the server still accepts this method. With two-factor login, the list changes after the first factor. */
  accepts(method: string): boolean;
}

export async function* generateAuthMethods(login: AuthOptions): AsyncGenerator<AnyAuthMethod> {
  const { username, host, folder, agent, attempt, accepts } = login;
  yield { type: 'none', username };
  if (agent && accepts('publickey')) yield { type: 'agent', username, agent };
  for (const file of KEY_FILES.map((name) => join(folder, name))) {
    const key = accepts('publickey') && existsSync(file) && (await loadPrivateKey(file, attempt));
    if (key) yield { type: 'publickey', username, key };
  }
  if (!attempt.ask) return;
  const tries = { questions: 0, password: 0 };
  for (;;) {
    if (accepts('keyboard-interactive') && tries.questions++ < MAX_TRIES) {
      yield { type: 'keyboard-interactive', username, prompt: answerServerPrompts(attempt) };
    } else if (accepts('password') && tries.password++ < MAX_TRIES) {
      const retryNotice = tries.password > 1 ? 'Permission denied, please try again.\n' : '';
      const password = await attempt.ask(
        { text: `${retryNotice}${username}@${host}'s password: `, secret: true },
        attempt.signal,
      );
      if (password === undefined) return;
      yield { type: 'password', username, password };
    } else return;
  }
}

async function loadPrivateKey(file: string, { ask, signal }: SshAttempt): Promise<ParsedKey | undefined> {
  const text = readFileSync(file);
  let key = ssh2.utils.parseKey(text);
  for (let tries = 0; tries < MAX_TRIES && key instanceof Error && /passphrase/i.test(key.message); tries++) {
    const passphrase = await ask?.({ text: `Enter passphrase for key '${file}': `, secret: true }, signal);
    if (!passphrase) break;
    key = ssh2.utils.parseKey(text, passphrase);
  }
  return key instanceof Error ? undefined : key;
}

function answerServerPrompts({ ask, signal }: SshAttempt): KeyboardInteractiveAuthMethod['prompt'] {
  return async (name, instructions, _language, prompts, finish) => {
    const answers: string[] = [];
    for (const { prompt, echo } of prompts) {
      const text = [...(answers.length === 0 ? [name, instructions] : []), prompt].filter(Boolean).join('\n');
      const answer = await ask?.({ text, secret: !echo }, signal);
      if (answer === undefined) return;
      answers.push(answer);
    }
    finish(answers);
  };
}
