// Fills a home with what a finished task leaves: a worktree, a plan, a sub-agent, a checkpoint and a review comment.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Machine } from '../machine.ts';
import type { ScriptedModel, Step } from '../model.ts';
import { CONTENTS, type TaskFacts } from './contents.ts';
import { withHome } from './fixed-home.ts';

const call = (tool: string, args: Record<string, unknown>): Step => ({ calls: [{ tool, args }] });

export async function runTask(home: string, model: ScriptedModel): Promise<TaskFacts> {
  makeRepository(join(home, 'app'));
  model.script('add a knot', [
    call('update_plan', { steps: [{ text: CONTENTS.planStep, state: 'running' }] }),
    call('task', { title: 'Tie it', prompt: 'tie a hitch' }),
    { text: 'The knot is added.' },
  ]);
  model.script('tie a hitch', [call('bash', { command: 'echo hitch >>knots.txt' }), { text: 'Tied.' }]);
  const machine = new Machine(withHome(home, model.settings));
  try {
    const { conversation } = await machine.json(['--worktree', '--yes', '--once', 'add a knot']);
    await leaveComment(machine, conversation);
    const { entries } = await machine.json(['export', conversation]);
    const { subAgent } = entries.find((entry: { subAgent?: string }) => entry.subAgent);
    const transcripts = { [conversation]: entries, [subAgent]: (await machine.json(['export', subAgent])).entries };
    return { conversation, transcripts };
  } finally {
    await machine.close();
  }
}

function makeRepository(folder: string): void {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]): unknown => execFileSync('git', [...identity, ...args], { cwd: folder });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'knots.txt'), 'bowline\n');
  git('init', '--quiet', '--template=');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Start');
}

async function leaveComment(machine: Machine, conversation: string): Promise<void> {
  const window = machine.window(['--conversation', conversation]);
  await window.shows('The knot is added.');
  await window.send('/diff knots.txt');
  await window.shows('── line');
  window.type('c');
  await window.shows('Comment for the agent');
  await window.send(CONTENTS.comment);
  await window.shows('S send');
  await window.loses('enter done');
}
