// The file that holds the signed head, which is the position of the last receipt. It is kept outside the database.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { diskRefusal, replaceFile } from '@belay/home';

/** One sector, which a disk writes atomically. Overwriting it saves a rename and two syncs for each receipt. */
const SIZE = 512;

export interface HeadFile {
  read(): string | undefined;
  write(line: string): void;
}

export function headFile(path: string): HeadFile {
  const withDiskErrors = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw diskRefusal(path, error);
    }
  };
  return {
    read: () => withDiskErrors(() => (existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined)),
    write: (line) =>
      withDiskErrors(() => {
        const text = `${line.padEnd(SIZE - 1)}\n`;
        if (statSync(path, { throwIfNoEntry: false })?.size === SIZE) writeFileSync(path, text, { flag: 'r+' });
        else replaceFile(path, text);
      }),
  };
}
