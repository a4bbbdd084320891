// /grants: lists what "always" remembers for this conversation, and revokes one.
import { commandRefusals, type Grant, type Request } from '@belay/wire';
import { collectReplies } from '../../connection/one-off-requests.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { formatColumns } from '../../text/two-column-list.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command, CommandContext } from '../command.ts';

export const grants: Command = {
  name: 'grants',
  description: 'list what "always" remembers; "revoke N" forgets one',
  run(context, argument): Promise<void> {
    const number = /^revoke +(\d{1,9})$/i.exec(argument)?.[1];
    if (argument && !number) throw commandRefusals.usage('grants', 'nothing, or revoke and a number');
    return number ? revoke(context, Number(number)) : list(context);
  },
  async complete(context, argument): Promise<Completion[]> {
    if (argument.trim() === '') return [];
    const all = await request(context, { type: 'grants' }).catch(() => []);
    // Enter picks the first completion, so a typed number must match only that grant.
    const typed = /\d+/.exec(argument)?.[0];
    return all
      .filter(({ number }) => (typed ? Number(typed) === number : 'revoke'.startsWith(argument.trim().toLowerCase())))
      .map(({ number, label }) => ({
        text: `/grants revoke ${number}`,
        label: `revoke ${number}`,
        description: sanitizeLine(label),
        next: typed ? 'run' : undefined,
      }));
  },
};

async function list(context: CommandContext): Promise<void> {
  const all = await request(context, { type: 'grants' });
  const rows = all.map(({ number, label, where }) => [String(number), sanitizeLine(`${label} (${where})`)] as const);
  context.say(rows.length > 0 ? `${formatColumns(rows)}\n/grants revoke N forgets one.` : 'Nothing is granted here.');
}

async function revoke(context: CommandContext, number: number): Promise<void> {
  const [revoked] = await request(context, { type: 'revoke', number });
  context.say(`Revoked ${sanitizeLine(revoked?.label ?? '')}.`);
}

async function request({ queries, session }: CommandContext, wanted: Request<'grants' | 'revoke'>): Promise<Grant[]> {
  const { conversation } = session.replica.about;
  const pages = await collectReplies(queries.stream({ ...wanted, conversation }), 'grants');
  return pages.flatMap((page) => page.grants);
}
