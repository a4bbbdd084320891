// /withdrawn: puts the text of a withdrawn message back in the composer.
import { commandRefusals } from '@belay/wire';
import { listWithdrawn } from '../../device/withdrawn-messages.ts';
import { truncate } from '../../text/status-line.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command } from '../command.ts';

const LABEL_LENGTH = 60;

export const withdrawn: Command = {
  name: 'withdrawn',
  description: 'bring back the text of a message that you withdrew',
  async run({ session, composer, say }, argument): Promise<void> {
    const texts = await listWithdrawn(session.replica);
    if (texts.length === 0) return say('This device has withdrawn nothing from this conversation.');
    const chosen = texts[Number(argument || 1) - 1];
    if (!chosen) throw commandRefusals.usage('withdrawn', `a number up to ${texts.length}, or nothing for the latest`);
    const text = await session.blobs.fullText(chosen);
    // A window without the keyboard does not show its own draft.
    if (session.controls.holder) composer.takeKeyboard();
    composer.restore(text);
    say('');
  },
  async complete({ session }, argument): Promise<Completion[]> {
    const all = (await listWithdrawn(session.replica)).map(({ text }, index): Completion => {
      const number = String(index + 1);
      return { text: `/withdrawn ${number}`, label: number, description: truncate(text, LABEL_LENGTH), next: 'run' };
    });
    return all.filter(({ label }) => label.startsWith(argument.trim()));
  },
};
