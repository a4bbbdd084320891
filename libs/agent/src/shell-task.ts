// The task behind `!command`: runs the user's own command without a model, and tells the model about it afterwards.
import type { HistoryItem, Turn, TurnOutcome } from './agent.ts';
import { startCall } from './run-tool-calls.ts';
import { bashTool } from './tools/shell/bash.ts';

export async function runShell(turn: Turn): Promise<TurnOutcome> {
  const command = turn.task?.argument.trim();
  if (!command) return { status: 'failed', sentence: 'There is no command after the !: try !git status.' };
  const id = `shell_${turn.conversation}_${turn.id}`;
  const isResult = (item: HistoryItem | undefined): item is Extract<HistoryItem, { kind: 'result' }> =>
    item?.kind === 'result' && item.call === id;

  // After a crash the history shows how far this task got, so the command never runs twice (E3).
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
