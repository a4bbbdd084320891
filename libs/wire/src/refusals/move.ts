// Refusals about moving a conversation to another machine.
import { final, type Refusal, retryable } from './refusal.ts';

const toMiB = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export const moveRefusals = {
  moved: (conversation: string, machine: string): Refusal =>
    final(
      'moved',
      `Conversation ${conversation.slice(0, 8)} has moved to ${machine}, and the copy that it left is read-only: ` +
        'go on there, or /fork the copy.',
    ),
  notForwarded: (what: string): Refusal =>
    final(
      'not-forwarded',
      `${what} was meant for the machine that this conversation has left, so nothing was done: repeat it if you want it here.`,
    ),
  paused: (): Refusal => retryable('moving', 'The conversation is being moved: this waits until that is over.'),
  changed: (): Refusal => retryable('move-changed', 'The conversation changed while it was being moved: try again.'),
  leaseOver: (): Refusal => retryable('move-lease', 'The move went silent, so the conversation went on: try again.'),
  sameEngine: (machine: string): Refusal =>
    final('move-same', `The conversation is on ${machine} already: name another machine.`),
  otherEngine: (machine: string): Refusal =>
    final('move-other-engine', `The conversation did not move to this engine on ${machine}: check the address.`),
  tooOld: (machine: string): Refusal =>
    final('move-too-old', `The belay on ${machine} is too old for this move: update it there.`),
  sourceTooOld: (): Refusal =>
    final('move-source-old', "The belay on the conversation's machine is too old for this move: update it there."),
  notSupported: (machine: string): Refusal =>
    final(
      'unsupported',
      `The engine on ${machine} is too old to move conversations: update belay there, or close its windows if that is done.`,
    ),
  taken: (conversation: string, machine: string): Refusal =>
    final(
      'move-taken',
      `${machine} has another conversation with the id ${conversation.slice(0, 8)}: /fork this one, and move the fork.`,
    ),
  noModel: (machine: string, cause?: string): Refusal =>
    final(
      'move-no-model',
      `The conversation could not go on at ${machine}, which has no model or agent that works` +
        (cause ? `. ${cause}` : ': set one up there, and check it with `belay doctor`.'),
    ),
  noRoom: (machine: string, needed: number, free: number): Refusal =>
    final('move-no-room', `The move needs ${toMiB(needed)} on ${machine}, which has ${toMiB(free)}: free some space.`),
  badData: (what: string): Refusal =>
    final('move-bad-data', `The conversation was not accepted, because of ${what}. It stays where it was.`),
  protectedChanged: (paths: readonly string[]): Refusal =>
    final(
      'move-protected',
      `${paths.join(', ')} changed after the move was checked, and can run or configure an agent: move it again to be asked.`,
    ),
  wrongSecret: (): Refusal => final('move-secret', 'That record does not belong to the move that is staged here.'),
  declined: (machine: string): Refusal =>
    final(
      'move-declined',
      `${machine} no longer has the copy that was sent to it, so the conversation goes on where it was: move it again.`,
    ),
  unfinished: (conversation: string, machine: string): Refusal =>
    final(
      'move-unfinished',
      `The move of ${conversation.slice(0, 8)} to ${machine} is not finished: ` +
        'run the same `belay move` again, or open the conversation, once that machine can be reached.',
    ),
  unreachable: (machine: string): Refusal =>
    final('move-unreachable', `The connection to ${machine} was lost: run the move again, and it resumes.`),
  cancelled: (): Refusal => final('move-cancelled', 'The move was cancelled, and the conversation stays where it was.'),
};
