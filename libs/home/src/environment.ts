// Environment variables, and the `~` that stands for the user's home folder.
import { homedir } from 'node:os';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Expands a leading `~` or `~/`, as a shell does. `~user` is left as it is. */
export function expandHome(path: string, userHome?: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome || homedir());
}
