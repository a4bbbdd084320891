// Keeps the ports that a conversation's jobs listen on in its status, from which windows offer to forward them.
import type { JobHandle } from '@belay/agent';
import { MAX_PORTS, type PortStatus } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';
import type { PortFinder } from '@belay/workspace/port-finder';
import type { Transcript } from './transcript.ts';

interface PortsOptions {
  readonly clock: Clock;
  readonly transcript: Transcript;
  log(error: unknown): void;
}

export class ConversationPorts {
  readonly #options: PortsOptions;
  readonly #timer: Alarm;
  /** The running jobs that use the machine's own loopback, with the ports that each has been announced on. */
  readonly #jobs = new Map<JobHandle, Set<number>>();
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
    this.#jobs.set(job, new Set());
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
    const owners = await this.#finder.find([...this.#jobs.keys()].flatMap(({ family }) => family ?? []));
    if (this.#isUnloaded) return;
    const ports = [...owners.keys()].sort((a, b) => a - b).slice(0, MAX_PORTS);
    this.#direct = ports.map((port) => ({ port, at: port }));
    for (const [job, announced] of this.#jobs) {
      for (const port of ports) {
        // A job that runs tests may listen on a new port every second.
        if (owners.get(port) !== job.family || announced.has(port) || announced.size >= MAX_PORTS) continue;
        announced.add(port);
        const sentence = `Job ${job.id} listens on http://localhost:${port}.`;
        this.#options.transcript.append({ kind: 'notice', tone: 'info', sentence });
      }
    }
    this.publish();
  }
}
