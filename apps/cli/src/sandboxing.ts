// The engine's options for the sandbox, and a trial of it for the commands that report on it.
import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EngineOptions } from '@belay/engine';
import { rootsOf } from '@belay/guard';
import { makeFolder } from '@belay/home';
import type { SandboxUnavailable } from '@belay/sandbox';
import type { Context } from './context.ts';

const OLLAMA_PORT = 11_434;

export function sandboxing({ home, program }: Context): NonNullable<EngineOptions['sandbox']> {
  const load = (): Promise<typeof import('@belay/sandbox')> => import('@belay/sandbox');
  return {
    load,
    bridge: [program.runtime, ...program.flags, join(dirname(program.script), 'sandbox-bridge.js')],
    async listReservedPorts(settings, workspace): Promise<number[]> {
      const [{ listLoopbackPorts }, { readServerList }] = await Promise.all([load(), import('@belay/agent/mcp')]);
      const named = Object.entries(settings).filter(([name]) => /^BELAY_|_BASE_URL$|^OLLAMA_HOST$|_PROXY$/i.test(name));
      return [OLLAMA_PORT, ...listLoopbackPorts(JSON.stringify([named, readServerList(home.root, workspace).servers]))];
    },
  };
}

/** Opens a sandbox for a workspace, which probes it (X4). Resolves with the failure, if there is one. */
export async function trySandbox(context: Context, workspace?: string): Promise<SandboxUnavailable | undefined> {
  const { home } = context;
  const { load, bridge } = sandboxing(context);
  const { Sandbox } = await load();
  const folder = mkdtempSync(home.run('sandbox-'));
  const sandbox = new Sandbox({
    roots: { ...rootsOf(home, workspace ?? makeFolder(join(folder, 'workspace'))), folder },
    bridge,
    socketPath: (name) => home.socketPath(join('run', `trial-${process.pid}-${name}.sock`)),
    permit: async () => 'This is only a trial.',
    settings: () => context.settings(),
  });
  try {
    return await sandbox.open();
  } finally {
    sandbox.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

export const isSandboxOff = ({ BELAY_SANDBOX = '' }: Record<string, string | undefined>): boolean =>
  /^off$/i.test(BELAY_SANDBOX);
