// Supports `belay policy check`: builds a call from what the user typed, and explains the verdict on it.
import type { WorkspaceRoots } from '@belay/workspace';
import { parseJsonLine } from '@belay/workspace/processes';
import type { Call, Ruling } from './call.ts';
import { typedPath } from './paths.ts';
import { guardRefusals } from './sentences.ts';

export interface Trial {
  readonly tool: string;
  /** A command, a path or, for any other tool, its arguments as JSON. */
  readonly subject: string;
  /** The text that `write` or `edit` would add. */
  readonly content?: string;
  readonly place: WorkspaceRoots;
  readonly grants: readonly string[];
  /** Returns the host that sending a note to this peer would connect to. */
  hostOf(peer: string): string | undefined;
}

export function trialCall(trial: Trial): Call {
  const { tool, place, grants } = trial;
  return { id: '', source: 'check', tool, place, conversation: { id: '', grants }, ...actionOf(trial) };
}

export function explain(ruling: Ruling): string[] {
  if (ruling.decision !== 'ask') return [ruling.sentence];
  const { sentence, always, timeout } = ruling;
  const seconds = timeout && Math.round((timeout.at - Date.now()) / 1000);
  const covers = always ? `"Always" would cover ${always.label}.` : '"Always" is not offered.';
  return [sentence, covers, ...(timeout ? [`After ${seconds} s the answer is ${timeout.choice}.`] : [])];
}

function actionOf({ tool, subject, content = '', place, hostOf }: Trial): Pick<Call, 'args' | 'action'> {
  const path = typedPath(subject, place);
  if (!subject && ['bash', 'read', 'write', 'edit'].includes(tool)) throw guardRefusals.badCall();
  switch (tool) {
    case 'bash':
      return { args: { command: subject }, action: { kind: 'run', command: subject } };
    case 'read':
    case 'list':
    case 'grep':
      return { args: { path: subject }, action: { kind: 'read', path } };
    case 'write':
    case 'edit':
      return { args: { path: subject, content }, action: { kind: 'write', path, diff: content.replace(/^/gm, '+') } };
  }
  const args = parseJsonLine(subject || '{}');
  if (args === undefined) throw guardRefusals.badCall();
  const peer = tool === 'link_send' ? Object(args).peer : tool === 'link_inbox' && Object(args).from;
  if (tool === 'job' || (tool === 'link_inbox' && !peer)) return { args, action: { kind: 'none' } };
  const seen = peer ? { ...Object(args), host: hostOf(String(peer)) } : args;
  return { args, action: { kind: 'external', name: tool.split('__').at(-1) ?? tool, args: seen } };
}
