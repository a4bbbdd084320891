// /new: starts another conversation.
import type { Command } from '../command.ts';

export const newConversation: Command = {
  name: 'new',
  description: 'start another conversation in this workspace',
  run: ({ window }): Promise<void> => window.startNew(),
};
