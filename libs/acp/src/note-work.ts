// Notes what an agent says that its calls change, so that an undo can tell those changes from the user's (W2).
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ReportedWork } from '@belay/agent';

/** Kinds of call that change nothing, or only the files that they name. */
export const CONTAINED: ReadonlySet<string> = new Set([
  'read',
  'search',
  'think',
  'fetch',
  'switch_mode',
  'edit',
  'delete',
]);

/** `call` has all that the agent has said of it so far. */
export function noteWork(work: ReportedWork, call: ToolCallUpdate): void {
  const { toolCallId: id, kind, status, content, locations } = call;
  // A sub-agent's task is of the kind `think`, and its own calls may go unreported.
  if (!CONTAINED.has(kind ?? '') || kind === 'think') work.hasRunCommand = true;
  const diffs = (content ?? []).filter((each) => each.type === 'diff');
  const named = kind === 'edit' || kind === 'delete' ? (locations ?? []) : [];
  for (const { path } of [...diffs, ...named]) work.paths.add(path);
  const edits = diffs.map(({ path, oldText, newText }) => ({ path, oldText: oldText ?? undefined, newText }));
  if (status === 'failed') work.edits.delete(id);
  else if (edits.length > 0) work.edits.set(id, edits);
}
