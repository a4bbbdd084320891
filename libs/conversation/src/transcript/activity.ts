// Derives from a conversation's status whether it is idle, running or waiting.
import { nextToStart } from './queue.ts';
import type { Status } from './status.ts';

export type Activity = 'idle' | 'running' | 'waiting';

/** A `running` conversation makes progress by itself. A `waiting` one needs an answer from the user. */
export function getActivity(status: Status): Activity {
  const { turn, calls, questions } = status;
  if (questions.length > 0 && !calls.some((call) => call.started)) return 'waiting';
  return turn || nextToStart(status) ? 'running' : 'idle';
}

/** True while a turn is running and needs no answer. The engine then sends heartbeats, so silence means a fault. */
export const isWorking = (status: Status): boolean => status.turn !== undefined && getActivity(status) === 'running';
