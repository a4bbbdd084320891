// Implements the client's DeviceFiles interface on the local disk.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { DeviceFiles, FarFiles, Picked, Viewer } from '@belay/client';
import type { Home } from '@belay/home';
import { complete, pick, recognise } from './attachments/pick-files.ts';
import { Spool } from './attachments/upload-spool.ts';

export interface DiskFiles extends DeviceFiles {
  readonly spool: Spool;
  viewer(far: FarFiles): Promise<Viewer>;
}

export function diskFiles(home: Home): DiskFiles {
  const here = { cwd: process.cwd(), home: homedir() };
  const spool = new Spool(join(home.root, 'outgoing'));
  return {
    spool,
    viewer: async (far) => (await import('./remote/viewer.ts')).startViewer(far, home, spool, process.env),
    pick: (typed) => pick(typed, here),
    recognise: (pasted) => recognise(pasted, here),
    complete: (typed) => complete(typed, here),
    capture: (picked) => spool.capture(picked),
    read: (copy, offset) => spool.read(copy, offset),
    release: (copy) => spool.release(copy),
    async clipboardImage(): Promise<Picked> {
      const image = await (await import('./attachments/clipboard.ts')).clipboardPng(process.env);
      return { source: await spool.keep(image), name: 'clipboard.png', size: image.length, fleeting: true };
    },
  };
}
