// Implements the client's DeviceFiles interface on the local disk.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { DeviceFiles, Forwards, ForwardsOptions, PickedFile, RemoteFiles, Viewer } from '@belay/client';
import type { Captured } from '@belay/conversation';
import { BufferCollector, type Home } from '@belay/home';
import { completePath, pickFiles, pickPastedFiles } from './attachments/pick-files.ts';
import { UploadSpool } from './attachments/upload-spool.ts';

interface DiskFiles extends DeviceFiles {
  readonly spool: UploadSpool;
  viewer(remote: RemoteFiles): Promise<Viewer>;
  forwards(options: ForwardsOptions): Promise<Forwards>;
}

/** A pasted folder is attached only if the engine `isRemote`, since locally that would add it to the workspace. */
export function diskFiles(home: Home, isRemote = false): DiskFiles {
  const folders = { cwd: process.cwd(), home: homedir() };
  const spool = new UploadSpool(join(home.root, 'outgoing'));
  const garbage = new BufferCollector();
  return {
    spool,
    viewer: async (remote) => (await import('./remote/viewer.ts')).startViewer(remote, home, spool, process.env),
    forwards: async (options) => new (await import('./ports/window-forwards.ts')).WindowForwards(home, options),
    pick: (typed) => pickFiles(typed, folders),
    recognise: (pasted) => pickPastedFiles(pasted, folders, isRemote),
    complete: (typed) => completePath(typed, folders),
    capture: (picked) => spool.capture(picked),
    async captureFolder(picked, notify): Promise<Captured> {
      const { captureFolder } = await import('./attachments/capture-folder.ts');
      return captureFolder(picked, spool, { belayHome: home.root, userHome: folders.home }, notify);
    },
    read: (copy, offset) => spool.read(copy, offset),
    release: (copy) => spool.release(copy),
    passed: (bytes) => garbage.moved(bytes),
    async clipboardImage(): Promise<PickedFile> {
      const image = await (await import('./attachments/clipboard.ts')).readClipboardPng(process.env);
      return { source: await spool.storeBytes(image), name: 'clipboard.png', size: image.length, isTemporary: true };
    },
  };
}
