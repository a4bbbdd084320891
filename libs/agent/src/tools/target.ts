// The file or folder that a call names.
import type { Stats } from 'node:fs';
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import { contains, realPath } from '@belay/workspace';
import type { ToolResult } from '../agent.ts';
import { Argument, type Plan, type ToolContext, ToolFailure } from './tool.ts';

export const Path = Argument.max(4096).describe('Relative to the workspace, or absolute');

export interface Target {
  /** Absolute. */
  readonly path: string;
  readonly real: string;
  /** As a person would write it. */
  readonly shown: string;
}

export function targetOf(written: string, { workspace, settings }: ToolContext): Target {
  const path = resolve(
    workspace,
    written.replace(/^~(?=\/|$)/, () => settings.HOME || homedir()),
  );
  return { path, real: realPath(path), shown: contains(workspace, path) ? relative(workspace, path) || '.' : path };
}

export function planToRead(target: Target, read: () => Promise<ToolResult>): Plan {
  return {
    subject: target.shown,
    action: { kind: 'read', path: target.path },
    async run(): Promise<ToolResult> {
      requireUnmoved(target);
      return read();
    },
  };
}

/** A question can wait all night, and the answer was about where the path led then. */
export function requireUnmoved({ path, real, shown }: Target): void {
  if (realPath(path) !== real) throw new ToolFailure(`${shown} now leads somewhere else, so it was left alone.`);
}

/** Opening a FIFO or a device could wait for ever. */
export function requireFile(stats: Stats, { shown }: Target): void {
  if (stats.isDirectory()) throw new ToolFailure(`${shown} is a folder: use list.`);
  if (!stats.isFile()) throw new ToolFailure(`${shown} is a FIFO, socket or device, not a file.`);
}
