// Runs the user's own editor on a private copy of the draft.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { promises as fs } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandRefusals } from '@belay/wire';
import { plainText } from '../input/keys.ts';
import type { Tty } from '../tty/tty.ts';

const NOT_FOUND = 127;

/** The terminal is lent for the whole operation, because the result would overwrite anything typed meanwhile. */
export function edit(text: string, tty: Tty): Promise<string> {
  return tty.lend(() => editCopy(text));
}

async function editCopy(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = await fs.mkdtemp(join(tmpdir(), 'belay-draft-'));
  const path = join(folder, 'message.md');
  try {
    await fs.writeFile(path, text && `${text}\n`);
    // The editor runs through a shell, as in git, so that it can have arguments. The echo is for graphical editors.
    const script = `echo 'Waiting for the editor to close the file…'; ${editor} "$1"`;
    const [status] = await once(spawn('sh', ['-c', script, 'sh', path], { stdio: 'inherit' }), 'exit');
    if (status !== 0) throw commandRefusals.editorFailed(editor, status === NOT_FOUND ? 'was not found' : 'failed');
    return plainText(new TextDecoder().decode(await fs.readFile(path))).replace(/\n$/, '');
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
