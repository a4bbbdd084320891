// Runs a window in the terminal until the user closes it, and then says what is still running or unsent.
import { type ConnectionListener, type HostActions, isCopyReferenced, type WindowOptions } from '@belay/client';
import { ViewModel } from '@belay/client/view-model';
import { diskFiles, SqliteDeviceStore } from '@belay/files';
import { type Home, reduceMemory } from '@belay/home';
import type { TerminalOptions } from '@belay/terminal';
import { needsTerminal } from './needs-terminal.ts';
import { count, remark } from './output.ts';

/** Memory is compacted only after start-up has finished and its bytecode has been cached. */
const COMPACT_AFTER_MS = 5_000;

export interface TerminalWindowOptions
  extends WindowOptions,
    Pick<TerminalOptions, 'share' | 'banner' | 'scrollback' | 'showBoard'> {
  readonly store: SqliteDeviceStore;
  opened?(model: ViewModel, host: HostActions): void;
  /** Returns the next owner of the connection, which then outlives the window. */
  closing?(): ConnectionListener;
}

/** Gives `work` the terminal and the device's store. */
export async function useTerminal<T>(home: Home, work: (store: SqliteDeviceStore) => Promise<T>): Promise<T> {
  needsTerminal();
  setTimeout(reduceMemory, COMPACT_AFTER_MS).unref();
  const store = new SqliteDeviceStore(home);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}

/** Resolves with the window once it has closed. */
export async function showWindow(home: Home, options: TerminalWindowOptions): Promise<ViewModel> {
  const { store, share, banner, scrollback, showBoard, opened, closing } = options;
  const files = diskFiles(home, options.transport.machine !== undefined);
  const suspendWith = (suspend: () => void): void => model.suspendWith(suspend);
  // The terminal's code loads while the window dials.
  const terminal = import('@belay/terminal').then((lib) =>
    lib.createTerminal({ share, banner, scrollback, showBoard, suspendWith }),
  );
  const host = terminal.then(
    ({ host, lend }): HostActions => ({
      ...host,
      applyHere: async (request) => (await import('./apply-to-device.ts')).applyFromWindow(home, request, lend),
    }),
  );
  const model = await ViewModel.open({ ...options, files, viewer: files.viewer, forwards: files.forwards }, host);
  try {
    opened?.(model, await host);
    await (await terminal).run(model);
  } finally {
    await model.close(closing?.());
    // A window that follows its conversation keeps its id, and no other may take its draft in between.
    if (!model.arrival) store.markClosed(model.window.id);
    await files.spool.sweep((copy) => isCopyReferenced(store, copy));
  }
  return model;
}

/** Returns the exit status. */
export function reportClosed({ view, window, closingRemark }: ViewModel): number {
  const { ended, pending, turn, question, draft } = view;
  const unsent = pending.filter(({ state }) => state === 'waiting to send').length;
  if (closingRemark) remark(closingRemark);
  if (ended?.sentence) remark(ended.sentence);
  else if (turn && !window.session.status.moved)
    remark(`${question ? 'The question will wait' : 'The turn goes on'}: the same command comes back to it.`);
  const { state } = window.engine;
  if (state.state === 'ended' && state.why?.code === 'removed') {
    if (unsent > 0 || draft) remark("What you had not yet sent will be in this device's next window.");
  } else if (unsent > 0) remark(`${count(unsent, 'message')} waiting to send will go from this device's next window.`);
  return ended?.sentence ? 1 : 0;
}
