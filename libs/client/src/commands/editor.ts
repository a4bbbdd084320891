// /editor: hands the draft to the person's own editor.
import type { Command } from './command.ts';

export const editor: Command = {
  name: 'editor',
  description: 'write the message in $VISUAL or $EDITOR',
  needs: 'edit',
  async run({ window: { chat }, desk, draft }, argument): Promise<void> {
    const edited = await desk.edit?.(argument || draft);
    if (edited === undefined) return;
    chat.pinned = true;
    chat.drafts.type(edited);
  },
};
