// `belay engine bridge`, the hidden command that an ssh connection runs on this machine.
import { join } from 'node:path';
import { isHeld } from '@belay/home';
import { newestProgram, recordedProgram } from '@belay/transports/local';
import { bridge, removeOldBuilds } from '@belay/transports/ssh-bridge';
import { isNewer } from '@belay/wire';
import type { Context } from '../../context.ts';

export async function engineBridge(context: Context, call: string): Promise<undefined> {
  await bridge(call, { home: context.home, prepare: () => prepare(context), start: () => context.startEngine() });
}

async function prepare(context: Context): Promise<void> {
  const { home, program } = context;
  const before = recordedProgram(home);
  removeOldBuilds(join(home.root, 'programs'), [program.script, newestProgram(home, program).script]);
  if (!before || !isNewer(program.build, before.build) || !isHeld(home)) return;
  // A hello from a newer build makes the engine exit, so that it can be replaced (E5).
  const { askFor } = await import('@belay/client');
  await askFor(context.engine(), { type: 'status' }, 'status');
}
