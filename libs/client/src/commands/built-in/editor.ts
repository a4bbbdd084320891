// /editor: opens the draft in the user's own editor.
import type { Command } from '../command.ts';

export const editor: Command = {
  name: 'editor',
  description: 'write the message in $VISUAL or $EDITOR',
  needs: 'edit',
  async run({ composer, host, draft }, argument): Promise<void> {
    const edited = await host.edit?.(argument || draft);
    if (edited === undefined) return;
    composer.type(edited);
  },
};
