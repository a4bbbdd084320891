// /rename: sets the conversation's title.
import { head } from '@belay/conversation';
import type { Command } from './command.ts';

const LONGEST_SENT = 1_000;

export const rename: Command = {
  name: 'rename',
  description: 'give this conversation a title',
  async run({ window, view, prompt, say }, argument): Promise<void> {
    if (argument === '') return prompt(`/rename ${view.title ?? ''}`);
    await window.chat.ask({ kind: 'rename', title: head(argument, LONGEST_SENT) });
    say('Renamed.');
  },
};
