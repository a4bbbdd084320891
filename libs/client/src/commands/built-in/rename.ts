// /rename: sets the conversation's title.
import { head } from '@belay/conversation';
import type { Command } from '../command.ts';

const MAX_TITLE_LENGTH = 1_000;

export const rename: Command = {
  name: 'rename',
  description: 'give this conversation a title',
  async run({ session, view, prompt, say }, argument): Promise<void> {
    if (argument === '') return prompt(`/rename ${view.title ?? ''}`);
    await session.request({ kind: 'rename', title: head(argument, MAX_TITLE_LENGTH) });
    say('Renamed.');
  },
};
