// Opens one connection for a command with no window, and uses it to delete local replicas of removed conversations.
import { existsSync } from 'node:fs';
import { connect, type DialOptions, type Greeting, learnOfRemovals } from '@belay/client';
import { SqliteDeviceStore } from '@belay/files';
import type { Home } from '@belay/home';

export async function visit<T>(home: Home, reach: DialOptions, work: (greeting: Greeting) => Promise<T>): Promise<T> {
  const { link, greeting } = await connect(reach);
  try {
    const result = await work(greeting);
    await Promise.all([link.errand, tidy(home, greeting)]);
    return result;
  } finally {
    link.close();
  }
}

/** If this fails, the next connection tries again. */
export async function tidy(home: Home, greeting: Greeting): Promise<void> {
  let shelf: SqliteDeviceStore | undefined;
  try {
    if (existsSync(home.deviceStore)) shelf = new SqliteDeviceStore(home);
    if (shelf) await learnOfRemovals(shelf, greeting);
  } catch {
    // The command itself has succeeded, so this failure is not reported.
  } finally {
    shelf?.close();
  }
}
