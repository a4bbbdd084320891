// /export: saves the whole conversation on this device.
import { exportDocument } from '../../text/export-document.ts';
import type { Command } from '../command.ts';

const NAME_WORDS = 6;

export const exportConversation: Command = {
  name: 'export',
  description: 'save this conversation on this device, as Markdown or .json',
  needs: 'save',
  async run({ queries, view, host, say }, argument): Promise<void> {
    const { conversation, title = '' } = view;
    const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? ['belay'];
    const name = argument || `${words.slice(0, NAME_WORDS).join('-')}-${conversation.slice(0, 8)}.md`;
    // The request is sent lazily, only once the file has been created.
    const answers = { [Symbol.asyncIterator]: () => queries.stream({ type: 'export', conversation }) };
    const pieces = exportDocument(answers, /\.json["']?$/i.test(name) ? 'json' : 'markdown');
    say('Exporting…');
    say(`Saved as ${await host.save?.(name, pieces)}`);
  },
};
