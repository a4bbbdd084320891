// Error messages for the limits on what a peer can make the engine hold in memory (E6).
import { final, type Refusal, retryable } from './refusal.ts';

const format = (limit: number): string => limit.toLocaleString('en');

export const limitRefusals = {
  deviceMemory: (bytes: number): Refusal =>
    retryable(
      'memory-limit',
      `This device is at its limit of ${bytes / 2 ** 20} MiB of the engine's memory: close a window, or try again later.`,
    ),
  uplinkFull: (bytes: number): Refusal =>
    retryable(
      'memory-limit',
      `The engine is at its limit of ${bytes / 2 ** 20} MiB that wait to go to the relay: try again later.`,
    ),
  tooManyConversations: (limit: number): Refusal =>
    retryable(
      'too-many-conversations',
      `The engine is at its limit of ${format(limit)} conversations in use: close a window, or stop a turn.`,
    ),
  tooFarBehind: (limit: number, what: 'drafts' | 'comments'): Refusal =>
    retryable('behind', `This window is behind by more than ${format(limit)} ${what}: open it again.`),
  draftTooLarge: (): Refusal =>
    retryable('garbled', 'The engine shares no draft of over 4 Mi characters or 100,000 pieces: start a new one.'),
  tooManyHeld: (limit: number): Refusal =>
    final('too-many-held', `Edits may hold ${format(limit)} versions of messages at once: send or cancel an edit.`),
};
