// The engine's options for checkpoints. The library is loaded when a turn first needs it.
import { homedir } from 'node:os';
import type { Checkpoints } from '@belay/checkpoints';
import type { EngineOptions } from '@belay/engine';
import type { Guard } from '@belay/guard';
import type { Home } from '@belay/home';
import { systemClock } from '@belay/wire';

type Checkpointing = Required<Pick<EngineOptions, 'checkpoints' | 'hooks' | 'tasks'>>;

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
    hooks: [
      {
        beforeChange: async (turn) => (await checkpoints()).beforeChange(turn),
        afterChange: async (turn) => opened?.afterChange(turn),
        keep: async (turn, write) => (await checkpoints()).keep(turn, write),
        afterTurn: async (turn) => (await checkpoints()).afterTurn(turn),
      },
    ],
    tasks: { diff: task, undo: task, restore: task },
  };
}
