// This window's place in the controls: its claim on the keyboard, who else is there, and the way in for requests.
import { applyWhole, type ControlRequest, Controls, capture, holderOf, type Present } from '@belay/conversation';

export type SendControls = (generation: string, update: Uint8Array) => void;

interface Joined {
  readonly generation: string;
  readonly controls: Controls;
  readonly send: SendControls;
}

export class Seat {
  readonly #window: string;
  #joined: Joined | undefined;
  #others: Present[] = [];
  #claim = 0;
  #draft: string;

  constructor(window: string, draft: string) {
    this.#window = window;
    this.#draft = draft;
  }

  get joined(): boolean {
    return this.#joined !== undefined;
  }

  get claimed(): boolean {
    return this.#claim > 0;
  }

  /** The other windows at which a person could type. */
  get others(): readonly Present[] {
    return this.#others;
  }

  /** The window that has the keyboard, unless it is this one. */
  get holder(): Present | undefined {
    const holder = holderOf([...this.#others, { window: this.#window, claim: this.#claim }]);
    return this.#others.find((other) => other === holder);
  }

  /** A redial or a new generation puts back the old claim, and makes no new one. Returns whether a window has left. */
  begin(generation: string, snapshot: Uint8Array, send: SendControls): boolean {
    const controls = new Controls();
    applyWhole(controls.doc, snapshot);
    this.#joined = { generation, controls, send };
    this.#sit();
    return this.#look(controls);
  }

  /** Returns whether a window has left. */
  update(update: Uint8Array): boolean {
    if (!this.#joined) throw new Error('a change to controls that were never sent');
    applyWhole(this.#joined.controls.doc, update);
    return this.#look(this.#joined.controls);
  }

  leave(): void {
    this.#joined = undefined;
    this.#others = [];
  }

  claim(): void {
    if (!this.#joined) return;
    this.#claim = Math.max(this.#claim, this.#joined.controls.highestClaim()) + 1;
    this.#sit();
  }

  show(draft: string): void {
    if (draft === this.#draft) return;
    this.#draft = draft;
    this.#sit();
  }

  request(requests: readonly ControlRequest[]): boolean {
    return this.#write((controls) => controls.request(requests));
  }

  /** Inheriting the keyboard is a claim, so that the old holder cannot take it back just by redialling. */
  #look(controls: Controls): boolean {
    const held = this.holder;
    const before = this.#others;
    this.#others = controls.present().filter(({ window, claim }) => window !== this.#window && claim > 0);
    if (held && !this.holder && this.claimed) this.claim();
    const present = new Set(this.#others.map(({ window }) => window));
    return before.some(({ window }) => !present.has(window));
  }

  #sit(): void {
    this.#write((controls) => controls.sit(this.#window, { claim: this.#claim, draft: this.#draft }));
  }

  #write(change: (controls: Controls) => void): boolean {
    const joined = this.#joined;
    const update = joined && capture(joined.controls.doc, () => change(joined.controls));
    if (update) joined?.send(joined.generation, update);
    return joined !== undefined;
  }
}
