// Formats `--help` for a terminal that is too narrow for two columns, where commander would stop wrapping.
import { Help, type HelpConfiguration } from 'commander';

const NARROWEST_COLUMN = 30;
const MARGINS = 4;
const INDENT = ' '.repeat(6);

export const FITTED_HELP: HelpConfiguration = {
  minWidthToWrap: 1,
  formatItem(term, termWidth, description, help) {
    const { helpWidth = 80 } = help;
    if (!description || helpWidth - termWidth - MARGINS >= NARROWEST_COLUMN) {
      return Help.prototype.formatItem.call(help, term, termWidth, description, help);
    }
    return `  ${term}\n${help.boxWrap(description, helpWidth - INDENT.length).replace(/^/gm, INDENT)}`;
  },
};
