// /share: invites one guest to watch this conversation, lists the guests, and ends a share.
import { commandRefusals } from '@belay/wire';
import {
  describeEnded,
  describeInvitation,
  describeShareState,
  formatTimeLeft,
  parseShareSpan,
  SHARE_WARNING,
} from '../../sharing/describe-shares.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { type ColumnRow, formatColumns } from '../../text/two-column-list.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command, CommandContext } from '../command.ts';

const USAGE = 'nothing, a span such as 2h, list, or end with or without a name';

export const share: Command = {
  name: 'share',
  description: 'let one guest watch, for a day or a span such as 2h; "list" names the guests, "end" ends it',
  run(context, argument): Promise<void> | void {
    const ending = /^end(?: +(\S+))?$/i.exec(argument);
    if (ending) return end(context, ending[1]);
    if (argument.toLowerCase() === 'list') return list(context);
    const span = argument.replace(/^yes(?: +|$)/i, '');
    if (/^\D/.test(span)) throw commandRefusals.usage('share', USAGE);
    const ms = parseShareSpan(span || undefined);
    if (span !== argument) return invite(context, ms);
    const agreement = `/share yes ${span}`.trimEnd();
    context.prompt(agreement);
    context.say(`${SHARE_WARNING}\nNothing is shared yet: send ${agreement} for the link and the code.`);
  },
  async complete({ session }, argument): Promise<Completion[]> {
    const choices = ['list', 'end', ...session.shares.map(({ name }) => `end ${sanitizeLine(name)}`)];
    const matches = choices.filter((choice) => choice.toLowerCase().startsWith(argument.trimStart().toLowerCase()));
    return matches.map((choice) => ({ text: `/share ${choice}`, label: choice }));
  },
};

async function invite({ queries, view, host, say }: CommandContext, ms: number): Promise<void> {
  const invitation = await queries.one({ type: 'share', conversation: view.conversation, ms }, 'invitation');
  const { link, code } = invitation;
  const isCopied = await host.copy?.(link).then(
    () => true,
    () => false,
  );
  const rows = formatColumns([
    ['link', link],
    ['code', code],
  ]);
  const next = `${isCopied ? 'The link has been copied. ' : ''}/share end ends it.`;
  say([rows, ...describeInvitation(invitation, ms), next].join('\n'));
}

function list({ session: { shares, context }, say }: CommandContext): void {
  const rows = shares.map((each): ColumnRow => {
    const left = formatTimeLeft(context.engine.localTime(each.expires), context.clock.now());
    return [sanitizeLine(each.name), `${describeShareState(each)}, ${left} left`];
  });
  const hint = '/share end ends them all, and /share end NAME one.';
  say(rows.length > 0 ? `${formatColumns(rows)}\n${hint}` : 'This conversation is not shared.');
}

async function end({ queries, view, say }: CommandContext, name: string | undefined): Promise<void> {
  const { shares } = await queries.one({ type: 'unshare', conversation: view.conversation, name }, 'shares');
  say(describeEnded(shares));
}
