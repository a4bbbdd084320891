// `belay share`.
import { collectReplies, streamReplies } from '@belay/client';
import { describeEnded, describeInvitation, parseShareSpan, SHARE_WARNING } from '@belay/client/shares';
import { type EngineMessage, type Request, refusals } from '@belay/wire';
import { canConfirm, confirm } from '../confirm.ts';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import { withConnection } from '../connect/with-connection.ts';
import type { Context } from '../context.ts';
import { print, printJson, remark } from '../output.ts';

interface ShareFlags extends DestinationFlags {
  readonly for?: string;
  readonly end?: boolean;
  readonly json?: boolean;
  readonly yes?: boolean;
}

export async function share(context: Context, conversation: string, flags: ShareFlags): Promise<number> {
  const ms = parseShareSpan(flags.for);
  const destination = await resolveDestination(context, { ...flags, remember: false });
  const ask = async <Type extends EngineMessage['type']>(
    request: Request,
    type: Type,
  ): Promise<EngineMessage<Type>> => {
    const [reply] = await withConnection(context.home, destination, (greeting) =>
      collectReplies(streamReplies(greeting, request), type),
    );
    if (!reply) throw refusals.closed();
    return reply;
  };
  if (flags.end) {
    remark(describeEnded((await ask({ type: 'unshare', conversation }, 'shares')).shares));
    return 0;
  }

  remark(SHARE_WARNING);
  if (!flags.yes && canConfirm() && !(await confirm('Share it?'))) {
    remark('Nothing was shared.');
    return 1;
  }
  const invitation = await ask({ type: 'share', conversation, ms }, 'invitation');
  const { link, code } = invitation;
  const end = ['belay share', conversation, '--end', destination.machineOption].filter(Boolean).join(' ');
  if (flags.json) printJson({ link, code, expires: new Date(Date.now() + ms).toISOString() });
  else print(`\n  link  ${link}\n  code  ${code}\n`);
  remark([...describeInvitation(invitation, ms), `\`${end}\` ends it.`].join('\n'));
  return 0;
}
