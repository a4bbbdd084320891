// `belay demo`: starts two tasks in a sample project, shows them on the board, and applies one.
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { wrapText } from '@belay/client/wrap';
import type { Context } from '../../context.ts';
import { EXIT_STATUS } from '../../exit-status.ts';
import { isTerminal } from '../../needs-terminal.ts';
import { print, shortenId } from '../../output.ts';
import { serveScriptedModel } from './model.ts';
import { FILES, FIX, TAG } from './project.ts';
import { type CommandLine, ScratchHome } from './scratch-home.ts';

const MS_PER_WORD = 100;
const POLL_MS = 100;
const WIDTH = 100;

export async function demo(context: Context): Promise<undefined> {
  const home = new ScratchHome(context, await serveScriptedModel(isTerminal() ? MS_PER_WORD : 0));
  await home.createRepository(FILES);
  explain('Only the model is scripted. The commands are real, and run in a temporary project.');
  await show(home, ['sh', 'test.sh']);

  explain('Start two tasks, each in a checkout of its own.');
  const [fix, tag] = [await start(home, FIX), await start(home, TAG)];

  explain('You can walk away. The tasks go on with no window open, and a question waits until you are back.');
  await (isTerminal() ? reviewOnBoard(home) : printReview(home, fix, tag));
  await finishTask(home, fix);

  explain('Merge the fix into your own checkout.');
  await show(home, isTerminal() ? ['belay', 'apply', fix] : ['belay', 'apply', fix, '--yes']);
  await show(home, ['sh', 'test.sh']);
  explain('That was the demo. In a project of your own, run `belay login PROVIDER` and then `belay`.');
}

async function start(home: ScratchHome, { message, branch }: typeof FIX): Promise<string> {
  const line: CommandLine = ['belay', 'start', message, '--worktree', '--branch', branch];
  printCommand(line);
  const { stdout, stderr } = await home.runOrThrow(line);
  print([...wrap(stderr.trim()), stdout.trim()].join('\n'));
  return shortenId(stdout);
}

async function reviewOnBoard(home: ScratchHome): Promise<void> {
  explain(
    `On the board, Tab shows a question and Enter opens a task. In "${FIX.message}", Ctrl-R reviews the changes. ` +
      'Ctrl-D in a task, or Ctrl-C on the board, goes on with the demo.',
  );
  await waitForEnter('Press Enter for the board. ');
  await show(home, ['belay', 'board']);
}

async function printReview(home: ScratchHome, fix: string, tag: string): Promise<void> {
  await finishTask(home, fix);
  await waitForRest(home, tag);
  await show(home, ['belay', 'board']);
  explain('Review what the first task has changed. In a terminal, the board and the review are live screens.');
  await show(home, ['belay', 'diff', fix]);
}

/** Where there is no sandbox each command is a question, which the demo answers unless the user has. */
async function finishTask(home: ScratchHome, id: string): Promise<void> {
  for (let asked = 0; (await waitForRest(home, id)) === 'waiting'; asked++) {
    if (asked === 0) explain('Commands are questions here, as they are with no sandbox: `belay doctor` says why.');
    if ((await show(home, ['belay', 'answer', id, 'allow'])) !== 0) return;
  }
}

/** Resolves with the task's state once it is not running. `belay wait` would mark its turn as seen. */
async function waitForRest(home: ScratchHome, id: string): Promise<string | undefined> {
  for (; ; await sleep(POLL_MS)) {
    const { stdout } = await home.runOrThrow(['belay', 'board', '--json']);
    const rows: { id: string; state: string }[] = JSON.parse(stdout).conversations;
    const state = rows.find((row) => row.id.startsWith(id))?.state;
    if (state !== 'running') return state;
  }
}

async function show(home: ScratchHome, line: CommandLine): Promise<number> {
  printCommand(line);
  // Without a terminal, one stream keeps each command's output in order.
  return (await home.run(line, isTerminal() ? 'inherit' : ['ignore', 1, 1])).status;
}

async function waitForEnter(prompt: string): Promise<void> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl-C and Ctrl-D reject the question.
  await lines.question(prompt).catch(() => process.exit(EXIT_STATUS.stopped));
  lines.close();
}

function printCommand(line: CommandLine): void {
  const words = line.map((word) => (word.includes(' ') ? `'${word}'` : word));
  process.stdout.write(`${styleText('bold', `$ ${words.join(' ')}`)}\n`);
}

function explain(text: string): void {
  const lines = wrap(text).map((line) => `# ${line}`);
  process.stdout.write(`\n${styleText('cyan', lines.join('\n'))}\n`);
}

/** Leaves room for a comment's `# `. */
const wrap = (text: string): string[] => wrapText(text, Math.min(process.stdout.columns || WIDTH, WIDTH) - 2);
