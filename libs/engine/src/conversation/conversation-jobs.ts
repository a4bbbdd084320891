// Tracks a conversation's jobs: lists them in its status, tells the windows when one ends, and wakes the agent.
import type { JobHandle } from '@belay/agent';
import { listRunningJobs } from '@belay/conversation';
import { type Clock, sandboxRefusals } from '@belay/wire';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { ConversationPorts } from './conversation-ports.ts';
import type { MessageQueue } from './message-queue.ts';
import type { Transcript } from './transcript.ts';

/** As many as can run at once, so that none is forgotten before the agent is told of its end. */
const KEPT_ENDED = 8;
const LOST = 'ended when the engine stopped';

interface JobsOptions {
  readonly clock: Clock;
  readonly store: ConversationStore;
  readonly transcript: Transcript;
  readonly queue: MessageQueue;
  readonly ports: ConversationPorts;
  startNextTurn(): void;
  changed(change: 'started' | 'ended'): void;
  reportStoreFailure(error: unknown): void;
}

export class ConversationJobs {
  readonly #options: JobsOptions;
  readonly #handles = new Map<number, JobHandle>();
  readonly #running = new Set<JobHandle>();
  readonly #endedIds: number[] = [];
  /** False after a turn that was stopped or failed, which must not start again by itself. */
  #mayWake = true;
  #isUnloading = false;

  constructor(options: JobsOptions) {
    this.#options = options;
  }

  get isAnyRunning(): boolean {
    return this.#running.size > 0;
  }

  find(id: number): JobHandle {
    const job = this.#handles.get(id);
    if (!job) throw sandboxRefusals.noJob(id);
    return job;
  }

  add(job: JobHandle): void {
    const { transcript, clock, changed, reportStoreFailure } = this.#options;
    const { id, command } = job;
    this.#handles.set(id, job);
    this.#running.add(job);
    job.ended.then((ending) => this.#ended(job, ending)).catch(reportStoreFailure);
    transcript.set({ jobs: [...(transcript.status.jobs ?? []), { id, command, at: clock.now() }] });
    this.#options.ports.watch(job);
    changed('started');
  }

  /** A job that is no longer known has ended already. */
  stop(id: number): void {
    this.#options.transcript.afterCommit(() => void this.#handles.get(id)?.stop('was stopped by the user'));
  }

  /** Resolves with the commands of the jobs that were running, once they have ended. */
  async stopAll(cause: string): Promise<string[]> {
    const running = [...this.#running];
    await Promise.all(running.map((job) => job.stop(cause)));
    return running.map(({ command }) => command);
  }

  /** Call this when the conversation is loaded. No job outlives its engine. */
  closeLost(): void {
    const { transcript, store } = this.#options;
    const lost = listRunningJobs(transcript.status).filter(({ id }) => !this.#handles.has(id));
    if (lost.length === 0) return;
    transcript.commit(() => {
      for (const { id, command } of lost) {
        const sentence = `Job ${id} (${command}) ${LOST}.`;
        transcript.append({ kind: 'notice', tone: 'warning', sentence });
        store.addHistory({ kind: 'aside', text: sentence });
      }
      transcript.set({ jobs: undefined });
    });
  }

  /** Call this in the commit that ends a turn, since a job may have ended after the model's last step began. */
  turnEnded(isAgentDone: boolean | undefined): void {
    this.#mayWake = isAgentDone ?? this.#mayWake;
    this.#wake();
  }

  async unload(): Promise<void> {
    this.#isUnloading = true;
    await Promise.all([...this.#handles.values()].map((job) => job.stop(LOST)));
  }

  #ended(job: JobHandle, ending: string): void {
    const { transcript, startNextTurn, changed } = this.#options;
    this.#running.delete(job);
    if (this.#isUnloading) return;
    transcript.commit(() => {
      this.#markEnded(job.id, ending);
      // The message that wakes the agent says the same.
      if (this.#wake()) startNextTurn();
      else transcript.append({ kind: 'notice', tone: 'info', sentence: `Job ${job.id} (${job.command}) ${ending}.` });
    });
    changed('ended');
  }

  /** A running or queued turn needs no waking, because the agent tells the model before its next step. */
  #wake(): boolean {
    const { transcript, queue } = this.#options;
    const { turn, queue: queued, agent, parent, moved } = transcript.status;
    if (!this.#mayWake || turn || agent || parent || moved || queued.some(({ task }) => !task)) return false;
    const news = [...this.#handles.values()].flatMap((job) => job.takeNews() ?? []);
    if (news.length > 0) queue.addAutomatic(news.join('\n'));
    return news.length > 0;
  }

  /** Forgets all but the jobs that ended last. */
  #markEnded(id: number, ending: string): void {
    const { transcript } = this.#options;
    this.#endedIds.push(id);
    for (const dropped of this.#endedIds.splice(0, this.#endedIds.length - KEPT_ENDED)) this.#handles.delete(dropped);
    const jobs = transcript.status.jobs?.filter((job) => this.#handles.has(job.id));
    transcript.set({ jobs: jobs?.map((job) => (job.id === id ? { ...job, ending } : job)) });
  }
}
