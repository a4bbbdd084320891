// /withdrawn: puts the text of a withdrawn message back in the composer.
import { commandRefusals } from '@belay/wire';
import { listWithdrawn } from '../chat/withdrawn.ts';
import { shortened } from '../text/status.ts';
import type { Completion } from '../view.ts';
import type { Command } from './command.ts';

const LABEL_LENGTH = 60;

export const withdrawn: Command = {
  name: 'withdrawn',
  description: 'bring back the text of a message that you withdrew',
  async run({ window: { chat }, say }, argument): Promise<void> {
    const texts = await listWithdrawn(chat.replica);
    if (texts.length === 0) return say('This device has withdrawn nothing from this conversation.');
    const chosen = texts[Number(argument || 1) - 1];
    if (!chosen) throw commandRefusals.usage('withdrawn', `a number up to ${texts.length}, or nothing for the latest`);
    const text = await chat.blobs.whole(chosen);
    // A watcher's draft is out of sight.
    if (chat.seat.holder) chat.takeKeyboard();
    chat.pinned = true;
    chat.drafts.restore(text);
    say('');
  },
  async complete({ window }, argument): Promise<Completion[]> {
    const all = (await listWithdrawn(window.chat.replica)).map(({ text }, index): Completion => {
      const number = String(index + 1);
      return { text: `/withdrawn ${number}`, label: number, description: shortened(text, LABEL_LENGTH), next: 'run' };
    });
    return all.filter(({ label }) => label.startsWith(argument.trim()));
  },
};
