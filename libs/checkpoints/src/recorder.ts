// Records the workspace before a turn changes it, and then what each call changes. A failure is reported to the user
// once, and does not stop the turn.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FileWrite, KeptWrite, Turn } from '@belay/agent';
import { codeOf } from '@belay/home';
import { type Clock, messageOf } from '@belay/wire';
import { MAX_FILE_MIB } from '@belay/workspace';
import type { Catalogue, Checkpoint } from './catalogue.ts';
import { type Change, historiesOf, isSame } from './change.ts';
import { commandStep, turnStep } from './command-step.ts';
import { isSwitch } from './head.ts';
import { REST_MS } from './limits.ts';
import { TOO_LARGE } from './refusals.ts';
import type { Site, Sites } from './sites.ts';
import { type Snapshot, type Taken, takeSnapshot, withoutIgnored } from './snapshot.ts';
import { TICK_MS } from './stamps.ts';
import { changesOf, isEmpty, isPending, type Step, writeStep } from './step.ts';
import { some } from './wording.ts';

const TROUBLE = 'trouble:';
const MISSED = 'missed:';
const SLOW_MS = 2000;

/** The state kept in memory during one run of a turn. */
interface Progress {
  latest?: Taken;
  /** The pending step of the command that is running. */
  open?: { readonly id: number; readonly before: Snapshot };
}

export class Recorder {
  readonly catalogue: Catalogue;
  readonly sites: Sites;
  readonly clock: Clock;
  readonly #grew: (workspace: string, bytes: number) => void;
  readonly #progress = new WeakMap<Turn, Progress>();
  /**
   * For each conversation with a running command, what other conversations' file tools have written in its workspace.
   */
  readonly #meanwhile = new Map<string, { readonly workspace: string; readonly writes: Change[] }>();
  /** Workspaces that exceeded a limit, with the time at which to try again. */
  readonly #resting = new Map<string, { readonly until: number; readonly why: unknown }>();

  constructor(catalogue: Catalogue, sites: Sites, clock: Clock, grew: (workspace: string, bytes: number) => void) {
    this.catalogue = catalogue;
    this.sites = sites;
    this.clock = clock;
    this.#grew = grew;
  }

  /** Call this before a command. Changes made before this point count as the user's. */
  async beforeChange(turn: Turn): Promise<void> {
    const progress = this.#progressOf(turn);
    if (progress.open) return;
    await this.#orWarn(turn, () =>
      this.sites.visit(turn, turn.signal, async (site) => {
        const began = this.clock.now();
        const before = await this.look(turn, site);
        const checkpoint = await this.begin(turn, site, before, began);
        progress.open = { id: this.catalogue.addStep(checkpoint, { opened: before }), before };
        this.#meanwhile.set(turn.conversation, { workspace: turn.workspace, writes: [] });
      }),
    );
  }

  /**
   * Call this after a command. It runs even if the turn was stopped, since such a call is the likeliest to be undone.
   */
  async afterChange(turn: Turn): Promise<void> {
    const progress = this.#progressOf(turn);
    const { open } = progress;
    if (!open) return;
    progress.open = undefined;
    await this.#orWarn(turn, () =>
      this.sites.visit(turn, undefined, async (site) => {
        const began = this.checkpointOf(turn)?.began ?? 0;
        const others = this.#meanwhile.get(turn.conversation)?.writes ?? [];
        this.#meanwhile.delete(turn.conversation);
        const step = await commandStep(site, open.before, await this.look(turn, site), began);
        this.#store(open.id, { ...step, changes: without(others, step.changes) });
      }),
    );
  }

  /** Records a file tool's write before it happens. This works even without git or a snapshot. */
  keep(turn: Turn, write: FileWrite): Promise<KeptWrite> {
    return this.sites.visit(turn, turn.signal, async (site) => {
      const began = this.clock.now();
      const isFirst = !this.checkpointOf(turn);
      const now = isFirst ? await this.#orWarn(turn, () => this.look(turn, site)) : undefined;
      turn.signal.throwIfAborted();
      const checkpoint = await this.begin(turn, site, now, began);
      const step = await writeStep(site, write);
      const id = this.catalogue.addStep(checkpoint, step);
      for (const { workspace, writes } of this.#meanwhile.values()) {
        if (workspace === turn.workspace) writes.push(...step.changes);
      }
      this.#grew(turn.workspace, (write.before?.length ?? 0) + write.after.length);
      return { cancel: () => this.catalogue.removeStep(id) };
    });
  }

  /** Ends the turn's checkpoint, or removes it if the turn changed nothing. */
  async afterTurn(turn: Turn): Promise<void> {
    await this.afterChange(turn);
    const checkpoint = this.checkpointOf(turn);
    if (checkpoint?.ended !== null) return;
    if (this.catalogue.stepsOf(checkpoint).some(({ step }) => isPending(step))) {
      await this.#orWarn(turn, () => this.sites.visit(turn, undefined, (site) => this.stepsOf(turn, site, checkpoint)));
    }
    this.#end(checkpoint);
  }

  checkpointOf({ conversation, id }: Turn): Checkpoint | undefined {
    const latest = this.catalogue.latest(conversation);
    return latest?.turn === String(id) ? latest : undefined;
  }

  /** Returns a snapshot of the workspace as it is now, reusing the last one if nothing has changed. */
  async look(turn: Turn, site: Site): Promise<Snapshot> {
    const { conversation, workspace } = turn;
    const progress = this.#progressOf(turn);
    if (progress.latest && (await progress.latest.isCurrent(site))) return progress.latest.snapshot;
    // Wait until the command's last writes are older than one clock tick, so that this snapshot can be reused.
    if (progress.latest) await sleep(TICK_MS + 1);
    const rest = this.#resting.get(workspace);
    if (rest && rest.until > this.clock.now()) throw rest.why;
    const cancel = this.clock.after(SLOW_MS, () => {
      if (this.catalogue.news(conversation, ['slow']).length === 0) return;
      turn.report({ type: 'notice', tone: 'info', sentence: 'Recording the workspace first, so that /undo can work.' });
    });
    try {
      progress.latest = await takeSnapshot(site);
    } catch (why) {
      if (codeOf(why) === TOO_LARGE) this.#resting.set(workspace, { until: this.clock.now() + REST_MS, why });
      throw why;
    } finally {
      cancel();
    }
    this.catalogue.mended(conversation, TROUBLE);
    this.#tellMissed(turn, progress.latest);
    this.#grew(workspace, progress.latest.bytes);
    return progress.latest.snapshot;
  }

  /**
   * Returns the turn's checkpoint, creating it from `now` if needed. A turn that resumes after a crash keeps its own.
   */
  async begin(turn: Turn, site: Site, now: Snapshot | undefined, began: number): Promise<Checkpoint> {
    const { conversation, workspace, id, gist } = turn;
    const latest = this.catalogue.latest(conversation);
    // Finish any step that a crash left pending, before anything else can change.
    if (latest?.ended === null && now) await this.stepsOf(turn, site, latest);
    if (latest?.turn === String(id)) return latest;
    if (latest?.ended === null) this.#end(latest);
    return this.catalogue.begin({ conversation, workspace, turn: String(id), gist, began }, now && withoutIgnored(now));
  }

  /** Returns a checkpoint's steps, oldest first, and finishes any that are pending. */
  async stepsOf(turn: Turn, site: Site, checkpoint: Checkpoint): Promise<Step[]> {
    const steps: Step[] = [];
    for (const { id, step } of this.catalogue.stepsOf(checkpoint)) {
      if (!isPending(step)) {
        steps.push(step);
        continue;
      }
      const { opened, closed } = step;
      const done = closed
        ? await turnStep(site, opened, closed, checkpoint.began)
        : { ...(await commandStep(site, opened, await this.look(turn, site), checkpoint.began)), late: true };
      this.#store(id, done);
      steps.push(done);
    }
    return steps;
  }

  #store(id: number, step: Step): void {
    if (isEmpty(step) && !isSwitch(step.headBefore, step.headAfter)) this.catalogue.removeStep(id);
    else this.catalogue.replaceStep(id, step);
  }

  #end(checkpoint: Checkpoint): void {
    const steps = this.catalogue.stepsOf(checkpoint).map(({ step }) => step);
    const hasChanges = historiesOf(changesOf(steps)).size > 0;
    if (hasChanges || steps.some((step) => isPending(step) || step.lost?.length))
      this.catalogue.end(checkpoint, this.clock.now());
    else this.catalogue.remove(checkpoint);
  }

  #progressOf(turn: Turn): Progress {
    const progress = this.#progress.get(turn) ?? {};
    this.#progress.set(turn, progress);
    return progress;
  }

  #tellMissed(turn: Turn, { missed }: Taken): void {
    const things = missed.map((name) => MISSED + name);
    const names = this.catalogue.news(turn.conversation, things).map((thing) => thing.slice(MISSED.length));
    if (names.length === 0) return;
    const what = `what is over ${MAX_FILE_MIB} MiB or cannot be read`;
    turn.report({
      type: 'notice',
      sentence: `Checkpoints leave out ${what}, so /undo will not cover ${some(names)} from here on.`,
    });
  }

  async #orWarn<Result>(turn: Turn, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (why) {
      if (turn.signal.aborted || this.catalogue.news(turn.conversation, [TROUBLE + messageOf(why)]).length === 0)
        return;
      const sentence = `Checkpoints cannot be made, so /undo will cover only the write and edit tools. ${messageOf(why)}`;
      turn.report({ type: 'notice', sentence });
      return undefined;
    }
  }
}

/** Drops each change whose result is exactly what one of the `others` wrote. */
function without(others: readonly Change[], changes: readonly Change[]): Change[] {
  const results = new Map(others.map(({ name, to }) => [name, to]));
  return changes.filter(({ name, to }) => !results.has(name) || !isSame(results.get(name), to));
}
