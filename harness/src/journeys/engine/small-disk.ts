// A disk that a test can really fill: a small tmpfs in a private mount namespace.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '@belay/home';
import type { MachineOptions } from '../../machine.ts';

const SIZE_BYTES = 8 * 1024 * 1024;
const UNSHARE = ['--user', '--map-root-user', '--mount'];
const MOUNT = ['mount', '-t', 'tmpfs', '-o', `size=${SIZE_BYTES},mode=700`, 'small'];

export interface SmallDisk {
  /** The options for a machine whose BELAY_HOME is on this disk. */
  readonly machine: MachineOptions;
  fill(): void;
  free(): void;
  close(): Promise<void>;
}

export const canMount = (): boolean => spawnSync('unshare', [...UNSHARE, ...MOUNT, tmpdir()]).status === 0;

export async function mountSmallDisk(): Promise<SmallDisk> {
  const folder = mkdtempSync(join(tmpdir(), 'belay-disk-'));
  // The namespace lasts as long as this process, which exits when its stdin closes.
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', '"$@" && echo && exec cat', 'sh', ...MOUNT, folder]);
  await once(holder.stdout, 'data');
  const filler = `/proc/${holder.pid}/root${folder}/ballast`;
  return {
    machine: {
      under: ['nsenter', `--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials', '--wd=.'],
      env: { BELAY_HOME: join(folder, 'belay') },
    },
    fill(): void {
      try {
        writeFileSync(filler, Buffer.alloc(SIZE_BYTES));
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(filler),
    async close(): Promise<void> {
      holder.stdin.end();
      await once(holder, 'close');
      rmSync(folder, { recursive: true });
    },
  };
}
