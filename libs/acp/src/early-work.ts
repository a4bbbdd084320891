// Works out, from an agent's updates, what it may have changed before a turn could record the workspace.
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { AnnouncedEdit, UnrecordedWork } from '@belay/agent';
import { CONTAINED } from './note-work.ts';

/** An agent that does not announce its work may have been writing for this long when it is first heard from. */
const LEAD_MS = 2_000;
/** The report of a call may arrive this long after the call began. */
const REPORT_DELAY_MS = 250;

export class EarlyWork implements UnrecordedWork {
  since: number;
  readonly paths: string[] = [];
  readonly #edits = new Map<string, readonly AnnouncedEdit[]>();

  /** An agent that announces its work has changed nothing until it makes a call, so a file saved then is the user's. */
  constructor(isAnnounced: boolean) {
    this.since = isAnnounced ? Number.POSITIVE_INFINITY : Date.now() - LEAD_MS;
  }

  get edits(): readonly AnnouncedEdit[] {
    return [...this.#edits.values()].flat();
  }

  note(update: SessionUpdate): void {
    if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return;
    const { toolCallId: id, kind, status } = update;
    const since = this.#edits.get(id)?.[0]?.since ?? Date.now() - REPORT_DELAY_MS;
    if (update.sessionUpdate === 'tool_call' && !CONTAINED.has(kind ?? '')) this.since = Math.min(this.since, since);

    const diffs = (update.content ?? []).filter((each) => each.type === 'diff');
    const edits = diffs.map(({ path, oldText, newText }) => ({ path, since, oldText: oldText ?? undefined, newText }));
    if (status === 'failed') this.#edits.delete(id);
    else if (edits.length > 0) this.#edits.set(id, edits);
    if (status !== 'completed') return;
    const locations = kind === 'edit' || kind === 'delete' ? (update.locations ?? []) : [];
    this.paths.push(...[...(this.#edits.get(id) ?? []), ...locations].map(({ path }) => path));
  }
}
