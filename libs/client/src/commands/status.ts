// /status: says where the conversation lives and how it stands.
import type { View } from '../view.ts';
import { columns, type Row } from './columns.ts';
import type { Command } from './command.ts';

export const status: Command = {
  name: 'status',
  description: 'show where this conversation lives and how it stands',
  run({ window, view, say }): void {
    const { about } = window.chat.replica;
    const others = window.chat.seat.others.map(({ device }) => device.name);
    const version = window.link.greeting?.welcome.build.version;
    const rows: Row[] = [
      ['conversation', about.conversation],
      ['title', view.title ?? 'none yet'],
      ['workspace', about.workspace],
      ['engine', version ? `${about.machine}, belay ${version}` : about.machine],
      ['link', linkOf(view)],
      ...agentOf(view),
      ['model', view.model ?? 'chosen at the first message'],
      ...usageOf(view),
      [
        'windows',
        others.length > 0 ? `this one and ${others.length} more (${[...new Set(others)].join(', ')})` : 'this one',
      ],
    ];
    say(columns(rows));
  },
};

function linkOf({ link }: View): string {
  if (link.state !== 'connected') return `${link.state} to ${link.machine}`;
  return link.roundTrip === undefined ? 'connected' : `connected, ${link.roundTrip} ms round trip`;
}

function agentOf({ agent, mode }: View): Row[] {
  if (!agent) return [];
  return [
    ['agent', mode ? `${agent}, in mode ${mode}` : agent],
    ['guard', `sees only what ${agent} asks about`],
  ];
}

function usageOf({ usage }: View): Row[] {
  if (!usage) return [];
  return [
    ['context', `${usage.context.toLocaleString('en')} of ${usage.contextLimit.toLocaleString('en')} tokens`],
    ['cost', usage.cost > 0 ? `$${usage.cost.toFixed(4)}` : 'none known'],
  ];
}
