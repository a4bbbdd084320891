// Opens one connection for a command with no window, and uses it to delete local replicas of removed conversations.
import { existsSync } from 'node:fs';
import { connect, type DialOptions, type Greeting, syncRemovals } from '@belay/client';
import { SqliteDeviceStore } from '@belay/files';
import type { Home } from '@belay/home';

export async function withConnection<T>(
  home: Home,
  dialOptions: DialOptions,
  work: (greeting: Greeting) => Promise<T>,
): Promise<T> {
  const { connection, greeting } = await connect(dialOptions);
  try {
    const result = await work(greeting);
    await Promise.all([connection.onConnectedDone, deleteRemovedReplicas(home, greeting)]);
    return result;
  } finally {
    connection.close();
  }
}

/** If this fails, the next connection tries again. */
export async function deleteRemovedReplicas(home: Home, greeting: Greeting): Promise<void> {
  let deviceStore: SqliteDeviceStore | undefined;
  try {
    if (existsSync(home.deviceStore)) deviceStore = new SqliteDeviceStore(home);
    if (deviceStore) await syncRemovals(deviceStore, greeting);
  } catch {
    // The command itself has succeeded, so this failure is not reported.
  } finally {
    deviceStore?.close();
  }
}
