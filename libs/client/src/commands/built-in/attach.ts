// /attach: attaches a file or folder from this device to the next message.
import { formatSize } from '../../text/size.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command } from '../command.ts';

export const attach: Command = {
  name: 'attach',
  description: 'send a file or folder from this device with the next message',
  run({ files, composer, prompt }, argument): void | Promise<void> {
    if (files?.choose) return files.choose().then((picked) => composer.attach(picked));
    if (argument === '') prompt('/attach ');
    else composer.attach(files?.pick(argument) ?? []);
  },
  async complete({ files }, argument): Promise<Completion[]> {
    const entries = (await files?.complete(argument)) ?? [];
    return entries.map(({ typed, name, size }) => ({
      text: `/attach ${typed}`,
      label: name,
      description: size === undefined ? undefined : formatSize(size),
      next: size === undefined ? 'offer' : 'run',
    }));
  },
};
