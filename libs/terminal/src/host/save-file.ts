// Saves a new file on this device. It never overwrites a file, and removes a partly written one.
import { promises as fs } from 'node:fs';
import { resolve } from 'node:path';
import { expandHome } from '@belay/home';
import { commandRefusals, messageOf, Refusal } from '@belay/wire';

export async function save(name: string, pieces: AsyncIterable<string>): Promise<string> {
  const path = resolve(expandHome(name.replace(/^(["'])(.*)\1$/s, '$2')));
  const refuse = (error: NodeJS.ErrnoException): never => {
    if (error instanceof Refusal) throw error;
    throw error.code === 'EEXIST'
      ? commandRefusals.exists(path)
      : commandRefusals.notSaved(path, error.code ?? messageOf(error));
  };
  const file = await fs.open(path, 'wx', 0o600).catch(refuse);
  try {
    await fs.writeFile(file, pieces).catch(refuse);
    return path;
  } catch (error) {
    await fs.rm(path, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}
