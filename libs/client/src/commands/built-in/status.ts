// /status: shows where the conversation is, and the state of its connection, agent and model.

import type { Status } from '@belay/conversation';
import { summarizeShares } from '../../sharing/describe-shares.ts';
import { type ColumnRow, formatColumns } from '../../text/two-column-list.ts';
import type { View } from '../../view/view.ts';
import type { Command } from '../command.ts';

export const status: Command = {
  name: 'status',
  description: "show this conversation's machine, connection, model and cost",
  run({ session, view, say }): void {
    const { about } = session.replica;
    const machine = session.context.machineName ?? about.machine;
    const others = session.controls.others.map(({ device }) => device.name);
    const version = session.context.engine.greeting?.welcome.build.version;
    const rows: ColumnRow[] = [
      ['conversation', about.conversation],
      ['title', view.title ?? 'none yet'],
      ['workspace', about.workspace],
      ['engine', version ? `${machine}, belay ${version}` : machine],
      ['link', describeConnection(view)],
      ...agentRows(view),
      ...reopenRows(session.status, about.conversation),
      ['model', view.model ?? 'chosen at the first message'],
      ...usageRows(view),
      [
        'windows',
        others.length > 0 ? `this one and ${others.length} more (${[...new Set(others)].join(', ')})` : 'this one',
      ],
    ];
    const guests = summarizeShares(session.shares);
    if (guests) rows.push(['guests', `${guests} (/share list)`]);
    say(formatColumns(rows));
  },
};

function describeConnection({ connection }: View): string {
  if (connection.state !== 'connected') return `${connection.state} to ${connection.machine}`;
  return connection.roundTrip === undefined ? 'connected' : `connected, ${connection.roundTrip} ms round trip`;
}

function agentRows({ agent, mode }: View): ColumnRow[] {
  if (!agent) return mode ? [['mode', mode]] : [];
  return [
    ['agent', mode ? `${agent}, in mode ${mode}` : agent],
    ['guard', `sees only what ${agent} asks about`],
  ];
}

/** A fork has its parent's session in its status, but starts one of its own. */
function reopenRows({ agent, session }: Status, conversation: string): ColumnRow[] {
  const isOwn = session?.agent === agent && session?.conversation === conversation;
  return isOwn && session.reopen ? [[`in ${agent}`, session.reopen]] : [];
}

function usageRows({ usage }: View): ColumnRow[] {
  if (!usage) return [];
  return [
    ['context', `${usage.context.toLocaleString('en')} of ${usage.contextLimit.toLocaleString('en')} tokens`],
    ['cost', usage.cost > 0 ? `$${usage.cost.toFixed(4)}` : 'none known'],
  ];
}
