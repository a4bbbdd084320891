// The task behind `!command`: a person's own command, which needs no model, and which the model is told of.
import type { HistoryItem, Turn, TurnOutcome } from './agent.ts';
import { startCall } from './call.ts';
import { bashTool } from './tools/bash.ts';

export async function runShell(turn: Turn): Promise<TurnOutcome> {
  const command = turn.task?.argument.trim();
  if (!command) return { status: 'failed', sentence: 'There is no command after the !: try !git status.' };
  const id = `shell_${turn.conversation}_${turn.id}`;
  const isResult = (memo: HistoryItem | undefined): memo is Extract<HistoryItem, { kind: 'result' }> =>
    memo?.kind === 'result' && memo.call === id;

  // After a crash the history says how far this had got, and the command never runs twice (E3).
  const [last, lastButOne] = turn.history();
  if (!isResult(last) && !isResult(lastButOne)) {
    const block = { type: 'toolCall', id, name: 'bash', arguments: { command } } as const;
    const running = await startCall({ id, block }, turn, [bashTool()], { own: true });
    if (running) turn.report({ type: 'result', call: id, result: await running.result });
  }
  const [newest] = turn.history();
  if (!isResult(newest)) return { status: 'done' };
  if (newest.result.status === 'denied') return { status: 'failed', sentence: newest.result.text };
  const text = `The person ran a command themselves.\n$ ${command}\n${newest.result.text}`;
  turn.report({ type: 'remember', text });
  return { status: 'done' };
}
