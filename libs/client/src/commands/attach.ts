// /attach: puts a file of this device's in the tray.
import { sizeOf } from '../text/size.ts';
import type { Completion } from '../view.ts';
import type { Command } from './command.ts';

export const attach: Command = {
  name: 'attach',
  description: 'send a file from this device with the next message',
  run({ window, prompt }, argument): void | Promise<void> {
    if (window.files?.choose) return window.files.choose().then((picked) => window.chat.tray.add(picked));
    if (argument === '') prompt('/attach ');
    else window.chat.tray.add(window.files?.pick(argument) ?? []);
  },
  async complete({ window }, argument): Promise<Completion[]> {
    const entries = (await window.files?.complete(argument)) ?? [];
    return entries.map(({ typed, name, size }) => ({
      text: `/attach ${typed}`,
      label: name,
      description: size === undefined ? undefined : sizeOf(size),
      next: size === undefined ? 'offer' : 'run',
    }));
  },
};
