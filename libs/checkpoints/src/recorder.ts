// Records the workspace before a turn changes it and when the turn ends. Trouble is said once, and stops nothing.
import type { Turn } from '@belay/agent';
import { codeOf } from '@belay/home';
import { type Clock, messageOf } from '@belay/wire';
import type { Catalogue, Checkpoint } from './catalogue.ts';
import { MAX_FILE_MIB, REST_MS } from './limits.ts';
import { TOO_LARGE } from './refusals.ts';
import type { Sites } from './sites.ts';
import { type Site, type Snapshot, snapshot } from './snapshot.ts';
import { some } from './wording.ts';

const TROUBLE = 'trouble:';
const MISSED = 'missed:';
const SLOW_MS = 2000;

export class Recorder {
  readonly catalogue: Catalogue;
  readonly sites: Sites;
  readonly clock: Clock;
  /** Workspaces that were past a limit. */
  readonly #resting = new Map<string, { readonly until: number; readonly why: unknown }>();

  constructor(catalogue: Catalogue, sites: Sites, clock: Clock) {
    this.catalogue = catalogue;
    this.sites = sites;
    this.clock = clock;
  }

  async beforeChange(turn: Turn): Promise<void> {
    const { conversation, workspace, signal } = turn;
    // A turn that goes on after a crash keeps the checkpoint from before its first change.
    if (this.checkpointOf(turn)) return;
    const rest = this.#resting.get(workspace);
    if (rest && rest.until > this.clock.now()) return this.#warn(turn, rest.why);
    const cancel = this.clock.after(SLOW_MS, () => {
      if (this.catalogue.news(conversation, ['slow']).length === 0) return;
      turn.report({ type: 'notice', tone: 'info', sentence: 'Recording the workspace first, so that /undo can work.' });
    });
    try {
      await this.sites.visit(turn, signal, async (site) => this.begin(turn, site, await snapshot(site)));
      this.catalogue.mended(conversation, TROUBLE);
    } catch (why) {
      if (codeOf(why) === TOO_LARGE) this.#resting.set(workspace, { until: this.clock.now() + REST_MS, why });
      if (!signal.aborted) this.#warn(turn, why);
    } finally {
      cancel();
    }
  }

  /** A stopped turn is recorded too: it is the likeliest to be undone. */
  async afterTurn(turn: Turn): Promise<void> {
    const checkpoint = this.checkpointOf(turn);
    if (checkpoint?.ended !== null) return;
    try {
      await this.sites.visit(turn, undefined, (site) => this.#end(turn, site, checkpoint));
    } catch (why) {
      this.catalogue.end(checkpoint, this.clock.now(), null);
      const sentence = `The end of this turn was not recorded, so /undo would take later edits too. ${messageOf(why)}`;
      turn.report({ type: 'notice', sentence });
    }
  }

  checkpointOf({ conversation, id }: Turn): Checkpoint | undefined {
    const latest = this.catalogue.latest(conversation);
    return latest?.turn === String(id) ? latest : undefined;
  }

  async begin(turn: Turn, { shadow }: Site, now: Snapshot): Promise<Checkpoint> {
    const { conversation, workspace, id, gist } = turn;
    const began = this.clock.now();
    await shadow.keep(conversation, now.tree);
    const latest = this.catalogue.latest(conversation);
    // The engine gave that turn up without ending it.
    if (latest?.ended === null) this.catalogue.end(latest, began, null);
    this.#tellMissed(turn, now);
    return this.catalogue.begin({ conversation, workspace, turn: String(id), gist, began }, now);
  }

  async #end(turn: Turn, site: Site, checkpoint: Checkpoint): Promise<void> {
    const now = await snapshot(site);
    await site.shadow.keep(turn.conversation, now.tree);
    this.catalogue.end(checkpoint, this.clock.now(), now.tree);
    this.#tellMissed(turn, now);
  }

  #tellMissed(turn: Turn, { missed }: Snapshot): void {
    const things = missed.map((name) => MISSED + name);
    const names = this.catalogue.news(turn.conversation, things).map((thing) => thing.slice(MISSED.length));
    if (names.length === 0) return;
    const what = `what is over ${MAX_FILE_MIB} MiB or cannot be read`;
    turn.report({ type: 'notice', sentence: `Checkpoints leave out ${what}, so /undo will not cover ${some(names)}.` });
  }

  #warn(turn: Turn, why: unknown): void {
    if (this.catalogue.news(turn.conversation, [TROUBLE + messageOf(why)]).length === 0) return;
    turn.report({ type: 'notice', sentence: `Checkpoints cannot be made, so /undo is off for now. ${messageOf(why)}` });
  }
}
