// Keeps the ports that a conversation's jobs listen on in its status, from which windows offer to forward them.
import type { JobHandle } from '@belay/agent';
import { MAX_PORTS, type PortStatus } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';
import type { PortFinder, ProcessFamily } from '@belay/workspace/port-finder';
import type { Transcript } from './transcript.ts';

interface PortsOptions {
  readonly clock: Clock;
  readonly transcript: Transcript;
  log(error: unknown): void;
}

export class ConversationPorts {
  readonly #options: PortsOptions;
  readonly #timer: Alarm;
  /** The running jobs that use the machine's own loopback. Those of an outside agent share one family. */
  readonly #jobs = new Set<JobHandle>();
  readonly #announced = new WeakMap<ProcessFamily, Set<number>>();
  #finder: PortFinder | undefined;
  #direct: readonly PortStatus[] = [];
  #mirrored: readonly PortStatus[] = [];
  #isPolling = false;
  #isUnloaded = false;

  constructor(options: PortsOptions) {
    this.#options = options;
    this.#timer = new Alarm(options.clock, () => void this.#poll());
  }

  /** Looks for the job's ports until it ends. Those of a job with a private loopback come through `setMirrored`. */
  watch(job: JobHandle): void {
    if (!job.family) return;
    this.#jobs.add(job);
    void job.ended.then(() => this.#jobs.delete(job));
    if (!this.#isPolling) this.#timer.set(0);
  }

  setMirrored(mirrors: readonly { readonly inside: number; readonly outside: number }[]): void {
    this.#mirrored = mirrors.map(({ inside, outside }) => ({ port: inside, at: outside }));
    this.publish();
  }

  /** Call this when the conversation is loaded too, since no job outlives its engine. */
  publish(): void {
    const { transcript } = this.#options;
    const ports = [...this.#mirrored, ...this.#direct].slice(0, MAX_PORTS);
    if (this.#isUnloaded || JSON.stringify(ports) === JSON.stringify(transcript.status.ports ?? [])) return;
    transcript.set({ ports: ports.length > 0 ? ports : undefined });
  }

  unload(): void {
    this.#isUnloaded = true;
    this.#timer.clear();
  }

  async #poll(): Promise<void> {
    this.#isPolling = true;
    await this.#look().catch(this.#options.log);
    this.#isPolling = false;
    const hasWork = this.#jobs.size > 0 || this.#direct.length > 0;
    if (hasWork && this.#finder && !this.#isUnloaded) this.#timer.set(this.#finder.intervalMs);
  }

  async #look(): Promise<void> {
    this.#finder ??= new (await import('@belay/workspace/port-finder')).PortFinder();
    const families = new Set([...this.#jobs].flatMap(({ family }) => family ?? []));
    const owners = await this.#finder.find([...families]);
    if (this.#isUnloaded) return;
    const found = [...owners].sort(([a], [b]) => a - b).slice(0, MAX_PORTS);
    this.#direct = found.map(([port, { host }]) => ({ port, at: port, ...(host && { host }) }));
    for (const [port, { family }] of found) this.#announce(port, family);
    this.publish();
  }

  #announce(port: number, family: ProcessFamily): void {
    const announced = this.#announced.get(family) ?? new Set();
    // A job that runs tests may listen on a new port every second.
    if (announced.has(port) || announced.size >= MAX_PORTS) return;
    this.#announced.set(family, announced.add(port));
    const [job, ...others] = [...this.#jobs].filter((each) => each.family === family);
    const sentence = `${job && others.length === 0 ? `Job ${job.id}` : 'A job'} listens on http://localhost:${port}.`;
    this.#options.transcript.append({ kind: 'notice', tone: 'info', sentence });
  }
}
