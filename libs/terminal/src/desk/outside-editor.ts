// Lends the terminal to the person's own editor, on a private copy of the draft.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandRefusals } from '@belay/wire';
import { plainText } from '../keys.ts';
import type { Tty } from '../tty.ts';

const NOT_FOUND = 127;

/** No key is read from start to end, because the result replaces the draft, with whatever had been typed into it. */
export function edit(text: string, tty: Tty, environment: NodeJS.ProcessEnv): Promise<string> {
  return tty.lend(() => editCopy(text, environment));
}

async function editCopy(text: string, environment: NodeJS.ProcessEnv): Promise<string> {
  const editor = environment.VISUAL || environment.EDITOR || 'vi';
  const folder = await mkdtemp(join(tmpdir(), 'belay-draft-'));
  const path = join(folder, 'message.md');
  try {
    await writeFile(path, text && `${text}\n`);
    // Through a shell, as git does, so that it can have arguments. One with a window of its own shows nothing here.
    const script = `echo 'Waiting for the editor to close the file…'; ${editor} "$1"`;
    const [status] = await once(
      spawn('sh', ['-c', script, 'sh', path], { env: environment, stdio: 'inherit' }),
      'exit',
    );
    if (status !== 0) throw commandRefusals.editorFailed(editor, status === NOT_FOUND ? 'was not found' : 'failed');
    return plainText(new TextDecoder().decode(await readFile(path))).replace(/\n$/, '');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
