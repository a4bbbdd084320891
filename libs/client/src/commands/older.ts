// /older: brings earlier messages on screen.
import { refusals } from '@belay/wire';
import type { Command } from './command.ts';

export const older: Command = {
  name: 'older',
  description: 'show earlier messages',
  async run({ window, view, shownWeight, say }): Promise<void> {
    if (!view.older) say('This is the whole conversation.');
    else if (window.scrollBack) window.scrollBack();
    else if (!(await window.chat.timeline.older(shownWeight))) throw refusals.offline();
  },
};
