// Opens a file or folder so that it cannot be swapped for a link while it is in use. A job could try that, to make the
// engine read or write outside the sandbox for it.
import { constants, promises as fs, realpathSync } from 'node:fs';

/** Gives `use` a path that keeps leading to what is at `real` now. Only Linux has one, and elsewhere it is `real`. */
export async function withStablePath<Result>(real: string, use: (stable: string) => Promise<Result>): Promise<Result> {
  if (process.platform !== 'linux') return use(real);
  const handle = await fs.open(real, O_PATH | constants.O_NOFOLLOW);
  const stable = `/proc/${process.pid}/fd/${handle.fd}`;
  try {
    const isThere = !(await handle.stat()).isSymbolicLink() && realpathSync.native(stable) === real;
    if (!isThere) throw new Error(`${real} was replaced while it was being opened, so it was left alone.`);
    return await use(stable);
  } catch (error) {
    if (error instanceof Error) {
      const { path } = error as NodeJS.ErrnoException;
      Object.assign(
        error,
        { message: error.message.replaceAll(stable, real) },
        path && { path: path.replace(stable, real) },
      );
    }
    throw error;
  } finally {
    await handle.close();
  }
}

/** Opens without reading, so it needs no permission and cannot block. Node has no constant for it. */
const O_PATH = 0o10000000;
