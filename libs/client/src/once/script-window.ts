// The window of `--once`, which stores nothing on the device, and its successor on the machine that its turn moves to.
import type { Entry } from '@belay/conversation';
import { MemoryDeviceStore } from '../device/device-store.ts';
import { RecentEntries } from '../events/recent-entries.ts';
import type { Session } from '../session/session.ts';
import { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';

const FIRST_REACH = 64_000;

export type OwnerOptions = Omit<WindowOptions, 'store' | 'target'>;

export function createScriptWindow(
  options: Omit<WindowOptions, 'store'>,
  opened: (session: Session) => void,
  changed: () => void,
): Window {
  return new Window(
    { ...options, store: new MemoryDeviceStore(), needsEveryEntry: true },
    { opened: (session) => void opened(session), changed },
  );
}

/** Opens a conversation that is under way, and loads its entries back to one that `isStart` accepts. */
export async function joinConversation(
  options: OwnerOptions,
  conversation: string,
  { isStart, changed, signal }: { isStart(entry: Entry): boolean; changed(): void; readonly signal: AbortSignal },
): Promise<{ readonly window: Window; readonly recent: RecentEntries }> {
  let recent!: RecentEntries;
  const opened = (session: Session): void => {
    recent = new RecentEntries(session);
  };
  const target = { mode: 'existing', conversation } as const;
  const window = createScriptWindow({ ...options, target, keepsEnvironment: true }, opened, changed);
  try {
    const session = await window.open();
    for (let reach = FIRST_REACH; !recent.all.some(isStart) && recent.hasOlder && !signal.aborted; reach *= 2) {
      await window.until(() => session.connection !== undefined, signal);
      await recent.reachBack(reach);
    }
    return { window, recent };
  } catch (error) {
    await window.close();
    throw error;
  }
}
