// What makes a window a guest's: it keeps nothing on the device, and its view offers nothing that a guest cannot do.
import type { DialOptions } from '../connection/engine-connection.ts';
import { MemoryDeviceStore } from '../device/device-store.ts';
import type { Block, Question } from '../view/view.ts';
import type { WindowOptions } from '../window/window-options.ts';

export const GUEST_QUESTION_HINT = "waiting for the owner's answer";

export function createGuestOptions(dialOptions: DialOptions, conversation: string): WindowOptions {
  return { ...dialOptions, store: new MemoryDeviceStore(), target: { mode: 'existing', conversation }, isGuest: true };
}

/** Leaves out what a surface would draw as a way to rewind, review, fetch a file or open a sub-agent. */
export function toGuestBlock(block: Block): Block {
  if (block.kind === 'message')
    return { ...block, isRewindable: false, files: block.files.map(({ path }) => ({ path })) };
  if (block.kind === 'call') return { ...block, subAgent: undefined };
  return 'changes' in block ? { ...block, changes: undefined } : block;
}

/** A form is shown by its subject, which lists what it asks. */
export const toGuestQuestion = ({ fields: _fields, always: _always, ...question }: Question): Question => ({
  ...question,
  isReadOnly: true,
});
