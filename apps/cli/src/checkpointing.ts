// The engine's options for checkpoints. The library is loaded when a turn first needs it.
import { homedir } from 'node:os';
import type { Checkpoints } from '@belay/checkpoints';
import type { EngineOptions } from '@belay/engine';
import type { Guard } from '@belay/guard';
import type { Home } from '@belay/home';
import { systemClock } from '@belay/wire';
import { findGitFolders } from '@belay/workspace';

type Checkpointing = Required<Pick<EngineOptions, 'checkpoints' | 'transfers' | 'hooks' | 'tasks'>>;

export function checkpointing(home: Home, guard: Guard, log: (error: unknown) => void): Checkpointing {
  let opened: Checkpoints | undefined;
  const checkpoints = async (): Promise<Checkpoints> => {
    const { Checkpoints } = await import('@belay/checkpoints');
    const policies = guard.policies.bind(guard);
    opened ??= new Checkpoints({ home, userHome: homedir(), clock: systemClock, policies, log });
    return opened;
  };
  const task: Checkpointing['tasks'][string] = {
    model: () => undefined,
    run: async (turn) => (await checkpoints()).run(turn),
  };
  return {
    checkpoints,
    transfers: async () => (await checkpoints()).transfers,
    hooks: [
      {
        async beforeWork(turn): Promise<void> {
          // Most turns are not in a worktree, and need not wait for the library to load.
          if (!opened && !isInLinkedCheckout(turn.workspace)) return;
          const setup = (await checkpoints()).worktrees.findPendingSetup(turn);
          if (!setup) return;
          await (await import('@belay/agent/setup')).runSetupScript(turn, setup.folder, setup.markStarted);
          await setup.finish();
        },
        prepareChange: async (turn, signal) => (await checkpoints()).prepareChange(turn, signal),
        beforeChange: async (turn, findUnrecorded) => (await checkpoints()).beforeChange(turn, findUnrecorded),
        afterChange: async (turn) => opened?.afterChange(turn),
        keep: async (turn, write) => (await checkpoints()).keep(turn, write),
        async afterTurn(turn): Promise<void> {
          const loaded = await checkpoints();
          await loaded.afterTurn(turn);
          await loaded.reviews.reportTurn(turn).catch(log);
          loaded.reportLines(turn).catch(log);
        },
      },
    ],
    tasks: { diff: task, undo: task, restore: task, rewind: task, revert: task, apply: task },
  };
}

function isInLinkedCheckout(workspace: string): boolean {
  const git = findGitFolders(workspace);
  return git !== undefined && git.own !== git.common;
}
