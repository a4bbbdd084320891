// Decides which requests still hold after a device has forwarded them to a conversation's new engine (M3).
import { type ControlRequest, isCaptured } from '@belay/conversation';
import { moveRefusals, refusals } from '@belay/wire';

/** These mean the same on any machine. The kinds are listed, so that a new one is refused until it is added. */
const PORTABLE: readonly ControlRequest['kind'][] = [
  'message',
  'withdraw',
  'hold',
  'release',
  'go',
  'stop',
  'rename',
  'model',
  'thinking',
  'agent',
];
const NAMES: Partial<Record<ControlRequest['kind'], string>> = { answer: 'Your answer', mode: 'The change of mode' };

/** Throws a refusal unless the request may act here. */
export function checkForwarded(request: ControlRequest): void {
  if (!request.forwarded) return;
  if (request.forwarded === 'stale') throw refusals.earlierPairing();
  if (!PORTABLE.includes(request.kind)) throw moveRefusals.notForwarded(NAMES[request.kind] ?? 'A request');
  if (request.kind !== 'message') return;
  if (request.task && request.task.name !== 'compact') throw moveRefusals.notForwarded('That command');
  // The same path could name another file here.
  if (request.files?.some((file) => !isCaptured(file))) throw moveRefusals.notForwarded("That message's attachment");
}
