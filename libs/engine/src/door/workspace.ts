// Turns the folder that a surface names into a workspace on this machine.
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { refusals } from '@belay/wire';
import { type Call, machineFor } from './method.ts';

/** `dir` is absolute, or starts at `~`, or is relative to the transport's default. */
export function workspaceOf(call: Call, dir = ''): string {
  const { userHome } = call.engine.options;
  const path = /^~(\/|$)/.test(dir) ? resolve(userHome, dir.slice(2)) : resolve(call.visitor.origin.folder, dir);
  try {
    if (statSync(path).isDirectory()) return realpathSync.native(path);
  } catch {
    // Whatever the reason, it is not a folder that can be worked in.
  }
  throw refusals.noFolder(path, machineFor(call));
}
