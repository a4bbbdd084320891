// /export: saves the whole conversation on this device.
import { exportDocument } from '../export.ts';
import type { Command } from './command.ts';

const NAME_WORDS = 6;

export const exportConversation: Command = {
  name: 'export',
  description: 'save this conversation on this device, as Markdown or .json',
  needs: 'save',
  async run({ window, view, desk, say }, argument): Promise<void> {
    const { conversation, title = '' } = view;
    const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? ['belay'];
    const name = argument || `${words.slice(0, NAME_WORDS).join('-')}-${conversation.slice(0, 8)}.md`;
    // Asked for only once there is a file to put it in.
    const answers = { [Symbol.asyncIterator]: () => window.inquiries.answers({ type: 'export', conversation }) };
    const pieces = exportDocument(answers, /\.json["']?$/i.test(name) ? 'json' : 'markdown');
    say('Exporting…');
    say(`Saved as ${await desk.save?.(name, pieces)}`);
  },
};
