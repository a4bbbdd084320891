// /copy: puts the last reply, or one of its code blocks, on the clipboard.
import { commandRefusals } from '@belay/wire';
import { sanitize } from '../../text/sanitize.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { View } from '../../view/view.ts';
import type { Command } from '../command.ts';

const FENCE = /^( *)(?:[-*+] |\d+[.)] )?(`{3,}(?!.*`)|~{3,})/;

export const copy: Command = {
  name: 'copy',
  description: 'copy the last reply; "code" or a number copies a code block',
  needs: 'copy',
  run({ view, host, say }, argument): Promise<void> | undefined {
    if (!/^(|code|\d+)$/i.test(argument)) throw commandRefusals.usage('copy', '"code", a number, or nothing');
    const reply = lastReply(view);
    if (!reply) throw commandRefusals.noReply();
    const blocks = codeBlocks(reply);
    const number = /\d/.test(argument) ? Number(argument) : blocks.length;
    const text = argument === '' ? reply : blocks[number - 1];
    if (text === undefined) throw commandRefusals.noCode(blocks.length);
    const hint =
      blocks.length > 1 ? `/copy 1 to /copy ${blocks.length} copy its code blocks` : '/copy code copies its code';
    const whole = `Copied the last reply${blocks.length > 0 ? `: ${hint}` : ''}.`;
    return host.copy?.(text).then(() => say(argument ? `Copied code block ${number} of ${blocks.length}.` : whole));
  },
  async complete({ view }, argument): Promise<Completion[]> {
    const all = codeBlocks(lastReply(view)).map((code, index): Completion => {
      const [description] = code.trim().split('\n', 1);
      return { text: `/copy ${index + 1}`, label: String(index + 1), description, next: 'run' };
    });
    return all.filter(({ label }) => label.startsWith(argument));
  },
};

/** The text is sanitized, because the clipboard may be pasted into a terminal (S5). */
function lastReply({ blocks }: View): string {
  const reply = blocks.findLast((block) => block.kind === 'reply' && !block.thought);
  return reply?.kind === 'reply' ? sanitize(reply.text).trim() : '';
}

/** Leaves out the fences and the final line feed, which would run a command as soon as it was pasted. */
function codeBlocks(markdown: string): string[] {
  const blocks: string[][] = [];
  let open: { readonly closing: RegExp; readonly indent: RegExp } | undefined;
  for (const line of markdown.split('\n')) {
    const [opening = '', , fence] = FENCE.exec(line) ?? [];
    if (open?.closing.test(line)) open = undefined;
    else if (open) blocks.at(-1)?.push(line.replace(open.indent, ''));
    else if (fence) {
      const depth = opening.length - fence.length;
      open = { closing: new RegExp(`^ {0,${depth + 3}}${fence}+\\s*$`), indent: new RegExp(`^ {0,${depth}}`) };
      blocks.push([]);
    }
  }
  return blocks.map((lines) => lines.join('\n').trimEnd());
}
