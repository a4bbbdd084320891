// `belay policy check`: what a call would get in a conversation here. It runs nothing, and leaves no receipt.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Action } from '@belay/agent';
import { Store } from '@belay/engine';
import { type Call, guardRefusals, placeOf, type Ruling, unenforcedIn } from '@belay/guard';
import { systemClock } from '@belay/wire';
import type { Context } from '../context.ts';
import { withGuard } from '../guarded.ts';
import { print, printJson, remark } from '../output.ts';

interface Flags {
  readonly content?: string;
  readonly json?: boolean;
}

export async function policyCheck(context: Context, tool: string, words: string[], flags: Flags): Promise<undefined> {
  const place = placeOf(context.home, context.folder);
  const conversation = { id: '', grants: grantsIn(context, place.workspace) };
  const call: Call = {
    id: '',
    source: 'check',
    tool,
    place,
    conversation,
    ...callOf(tool, words.join(' '), place.workspace, flags),
  };
  await withGuard(context, async (guard) => {
    const ruling = await guard.check(call);
    const unenforced = unenforcedIn(await guard.policies(place.workspace));
    if (flags.json)
      return printJson({
        decision: ruling.decision,
        rule: ruling.rule,
        sentence: explain(ruling).join(' '),
        unenforced,
      });
    for (const sentence of unenforced) remark(sentence);
    print(`${ruling.decision}\n${explain(ruling).join('\n')}`);
  });
}

function explain(ruling: Ruling): string[] {
  if (ruling.decision !== 'ask') return [ruling.sentence];
  const { sentence, always, timeout } = ruling;
  const seconds = timeout && Math.round((timeout.at - Date.now()) / 1000);
  const covers = always ? `"Always" would cover ${always.label}.` : '"Always" is not offered.';
  return [sentence, covers, ...(timeout ? [`After ${seconds} s the answer is ${timeout.choice}.`] : [])];
}

function callOf(
  tool: string,
  subject: string,
  workspace: string,
  { content = '' }: Flags,
): { args: unknown; action: Action } {
  const path = resolve(workspace, subject.replace(/^~(?=\/|$)/, homedir));
  if (tool === 'list' || tool === 'grep') return { args: { path: subject }, action: { kind: 'read', path } };
  if (!['bash', 'read', 'write', 'edit'].includes(tool)) {
    const args = jsonIn(subject || '{}');
    if (tool === 'job' || (tool === 'link_inbox' && !Object(args).from)) return { args, action: { kind: 'none' } };
    return { args, action: { kind: 'external', name: tool.split('__').at(-1) ?? tool, args } };
  }
  if (!subject) throw guardRefusals.badCall();
  if (tool === 'bash') return { args: { command: subject }, action: { kind: 'run', command: subject } };
  if (tool === 'read') return { args: { path: subject }, action: { kind: 'read', path } };
  return {
    args: { path: subject, content },
    action: { kind: 'write', path, diff: content.replace(/^/gm, '+') },
  };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw guardRefusals.badCall();
  }
}

function grantsIn({ home }: Context, workspace: string): string[] {
  if (!existsSync(home.engineStore)) return [];
  const store = Store.open(home.engineStore, systemClock);
  try {
    return store.ledger({ id: '', workspace }).grants();
  } finally {
    store.close();
  }
}
