// /compact: has the model summarise its history now.
import type { Command } from '../command.ts';

export const compact: Command = {
  name: 'compact',
  description: 'summarise the history for the model; the transcript stays whole',
  run: ({ task }, argument) => task('compact', argument),
};
