// The files that will go with this window's next message. Like the draft, they outlive the window.
import {
  type Attachment,
  attachmentSchema,
  isCaptured,
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_MESSAGE_FILE_BYTES,
  messageEditedIn,
  nameOf,
  newId,
} from '@belay/conversation';
import { fileRefusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { DeviceFiles, Picked } from '../device-files.ts';
import type { StoreChange } from '../device-store.ts';
import { decodeRecord, encodeRecord, type Replica } from '../replica.ts';

const chipSchema = z.object({
  id: z.string(),
  name: z.string(),
  size: z.optional(z.int()),
  /** Still to be captured from there, or else ready as it is. */
  from: z.union([z.object({ source: z.string() }), attachmentSchema]),
});
export type TrayChip = z.infer<typeof chipSchema>;

export const readChips = (record: Uint8Array): TrayChip[] => decodeRecord(z.array(chipSchema), record);

export interface TrayHost {
  readonly window: string;
  readonly files: DeviceFiles | undefined;
  /** The engine's name, unless it is on this machine and can use its paths. */
  readonly machine: string | undefined;
  changed(): void;
}

/** Throws if any of them cannot go to that machine. */
export function chipsFor(picked: readonly Picked[], machine: string | undefined): TrayChip[] {
  return picked.map(({ source, name, size, fleeting }): TrayChip => {
    if (machine === undefined && !fleeting) return { id: newId(), name, size, from: { path: source, size } };
    if (size === undefined) throw fileRefusals.farFolder(source, machine ?? '');
    if (size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(source);
    return { id: newId(), name, size, from: { source } };
  });
}

export function checkLimits(chips: readonly Pick<TrayChip, 'size' | 'from'>[]): void {
  const bytes = chips.reduce((sum, { size = 0, from }) => ('path' in from ? sum : sum + size), 0);
  if (chips.length > MAX_FILES || bytes > MAX_MESSAGE_FILE_BYTES) throw fileRefusals.tooMuch();
}

const chipOf = (from: Attachment): TrayChip => ({ id: newId(), name: nameOf(from), size: from.size, from });

export class Tray {
  readonly #replica: Replica;
  readonly #host: TrayHost;
  #chips: readonly TrayChip[] = [];
  /** Out of sight, but still stored until their message is. */
  #leaving: readonly TrayChip[] = [];
  readonly #key: string;
  /** It is an open edit's, so it is stored even when empty: a person may have taken the message's files out. */
  #keepsEmpty: boolean;

  /** With `edit`, it belongs to the draft with that id instead of to the window. */
  constructor(replica: Replica, host: TrayHost, edit?: string) {
    this.#key = replica.trays + (edit ?? host.window);
    this.#keepsEmpty = edit !== undefined;
    this.#replica = replica;
    this.#host = host;
  }

  get chips(): readonly TrayChip[] {
    return this.#chips;
  }

  /** Takes up what one dead window of this device left. */
  async load(): Promise<void> {
    const { shelf, trays } = this.#replica;
    for (const [key, record] of await shelf.list(trays)) {
      const window = key.slice(trays.length);
      if (messageEditedIn(window) !== undefined) continue;
      if (window !== this.#host.window && (await shelf.isAlive(window))) continue;
      this.#chips = readChips(record);
      return this.#save([key]);
    }
  }

  /** An edit has the files of its message, unless it was left with others on this device. */
  async loadEdit(files: readonly Attachment[]): Promise<void> {
    const chips = files.map(chipOf);
    this.#chips = chips;
    const record = await this.#replica.shelf.get(this.#key);
    if (this.#chips === chips) this.#set(record ? readChips(record) : chips);
  }

  /** For when the window has left the edit. Returns whether it was discarded. */
  discardUnlessSent(): boolean {
    if (!this.#keepsEmpty) return false;
    this.#keepsEmpty = false;
    this.#set([]);
    return true;
  }

  /** All of them or, with a refusal, none. */
  add(picked: readonly Picked[]): void {
    const sourceOf = ({ from }: TrayChip): string => JSON.stringify('path' in from ? from.path : from);
    const chips = new Map(
      [...this.#chips, ...chipsFor(picked, this.#host.machine)].map((chip) => [sourceOf(chip), chip]),
    );
    checkLimits([...chips.values()]);
    this.#set([...chips.values()]);
  }

  /** For a message that has come back to the composer. Returns the record, for the caller's own transaction. */
  restore(attachments: readonly Attachment[], others: readonly TrayChip[] = []): StoreChange {
    this.#set([...attachments.map(chipOf), ...others, ...this.#chips]);
    return this.#record(this.#leaving);
  }

  remove(ids: readonly string[]): void {
    this.#set(this.#chips.filter(({ id }) => !ids.includes(id)));
  }

  /** Takes the chips out at once. `store` gets the change that makes that so, or else they come back. */
  async send(chips: readonly TrayChip[], store: (emptied: () => StoreChange) => Promise<void>): Promise<void> {
    const others = (): TrayChip[] => this.#leaving.filter((chip) => !chips.includes(chip));
    const keepsEmpty = this.#keepsEmpty;
    this.#keepsEmpty = false;
    this.#leaving = [...this.#leaving, ...chips];
    this.#chips = this.#chips.filter((chip) => !chips.includes(chip));
    try {
      await store(() => this.#record(others()));
    } catch (error) {
      this.#keepsEmpty = keepsEmpty;
      this.#chips = [...chips, ...this.#chips];
      throw error;
    } finally {
      this.#leaving = others();
      if (chips.length > 0) this.#set(this.#chips);
    }
  }

  #set(chips: readonly TrayChip[]): void {
    this.#chips = chips;
    this.#host.changed();
    void this.#save();
  }

  /** With a full disk the chips stay on screen, and sending says what is wrong. */
  #save(...alongside: StoreChange[]): Promise<void> {
    return this.#replica.shelf.write([...alongside, this.#record(this.#leaving)], 'lazy').catch(() => {});
  }

  #record(leaving: readonly TrayChip[]): StoreChange {
    const all = [...leaving, ...this.#chips];
    return [this.#key, all.length > 0 || this.#keepsEmpty ? encodeRecord(all) : undefined];
  }
}

/** Captures what needs it and hands over the attachments. If either fails, the new copies are released. */
export async function withCaptured<T>(
  chips: readonly TrayChip[],
  files: DeviceFiles | undefined,
  use: (attachments: Attachment[]) => Promise<T>,
): Promise<T> {
  const attachments: Attachment[] = [];
  try {
    for (const { from, name } of chips) {
      if ('source' in from && !files) throw fileRefusals.copyLost(name);
      if (!('source' in from)) attachments.push(from);
      else if (files) attachments.push(await files.capture({ source: from.source, name }));
    }
    // A file may have grown since it was picked.
    checkLimits(attachments.map((from) => ({ size: from.size, from })));
    return await use(attachments);
  } catch (error) {
    const fresh = attachments.filter(isCaptured).filter((each) => !chips.some(({ from }) => from === each));
    for (const { copy } of fresh) files?.release(copy);
    throw error;
  }
}
