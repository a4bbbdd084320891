// The files that will go with the next message. Like the draft, they are stored, and so outlive the window.
import { type Attachment, messageEditedIn } from '@belay/conversation';
import {
  decodeSelectedFiles,
  type SelectedFile,
  selectAttachment,
  selectFiles,
} from '../attachments/selected-files.ts';
import type { PickedFile } from '../device/device-files.ts';
import type { StoreChange } from '../device/device-store.ts';
import { encodeRecord } from '../device/replica-keys.ts';
import type { Session } from '../session/session.ts';

export class Tray {
  readonly #session: Session;
  readonly #changed: () => void;
  readonly #key: string;
  #files: readonly SelectedFile[] = [];
  /** Files that are being sent. They are hidden, but stay in the tray's record until their message is stored. */
  #sending: readonly SelectedFile[] = [];
  /** An open edit's tray is stored even when empty, because the user may have removed the message's files. */
  #isOpenEdit: boolean;

  /** With `editId`, the tray belongs to the edit with that draft id instead of to the window. */
  constructor(session: Session, changed: () => void, editId?: string) {
    this.#session = session;
    this.#changed = changed;
    this.#key = session.replica.trays + (editId ?? session.context.windowId);
    this.#isOpenEdit = editId !== undefined;
  }

  get files(): readonly SelectedFile[] {
    return this.#files;
  }

  /** Takes over the tray of one of this device's closed windows. */
  async load(): Promise<void> {
    const { store, trays } = this.#session.replica;
    for (const [key, record] of await store.list(trays)) {
      const owner = key.slice(trays.length);
      if (messageEditedIn(owner) !== undefined) continue;
      if (owner !== this.#session.context.windowId && (await store.isAlive(owner))) continue;
      this.#files = decodeSelectedFiles(record);
      return this.#save([key]);
    }
  }

  /** An edit starts with its message's files, unless this device has stored a tray for the edit. */
  async loadEdit(attachments: readonly Attachment[]): Promise<void> {
    const files = attachments.map(selectAttachment);
    this.#files = files;
    const record = await this.#session.replica.store.get(this.#key);
    if (this.#files === files) this.#set(record ? decodeSelectedFiles(record) : files);
  }

  /** Call when the window has left the edit. Returns whether the tray was discarded. */
  discardUnlessSent(): boolean {
    if (!this.#isOpenEdit) return false;
    this.#isOpenEdit = false;
    this.#set([]);
    return true;
  }

  /** Adds all of the files, or throws a refusal and adds none. */
  add(picked: readonly PickedFile[]): void {
    this.#set(selectFiles(picked, this.#session.context.machine, this.#files));
  }

  /** Puts files back in front of the others. Returns the record, for the caller to store in its own transaction. */
  restore(files: readonly SelectedFile[]): StoreChange {
    this.#set([...files, ...this.#files]);
    return this.#record(this.#sending);
  }

  remove(id: string): void {
    this.#set(this.#files.filter((file) => file.id !== id));
  }

  /** Hides the files at once. `commit` must store the change that removes them. If it fails, they come back. */
  async send(files: readonly SelectedFile[], commit: (removal: () => StoreChange) => Promise<void>): Promise<void> {
    const others = (): SelectedFile[] => this.#sending.filter((file) => !files.includes(file));
    const wasOpenEdit = this.#isOpenEdit;
    this.#isOpenEdit = false;
    this.#sending = [...this.#sending, ...files];
    this.#files = this.#files.filter((file) => !files.includes(file));
    try {
      await commit(() => this.#record(others()));
    } catch (error) {
      this.#isOpenEdit = wasOpenEdit;
      this.#files = [...files, ...this.#files];
      throw error;
    } finally {
      this.#sending = others();
      if (files.length > 0) this.#set(this.#files);
    }
  }

  #set(files: readonly SelectedFile[]): void {
    this.#files = files;
    this.#changed();
    void this.#save();
  }

  /** If the disk is full, the files stay on screen, and the error is shown when the user sends the message. */
  #save(...alongside: StoreChange[]): Promise<void> {
    return this.#session.replica.store.write([...alongside, this.#record(this.#sending)], 'lazy').catch(() => {});
  }

  #record(sending: readonly SelectedFile[]): StoreChange {
    const all = [...sending, ...this.#files];
    return [this.#key, all.length > 0 || this.#isOpenEdit ? encodeRecord(all) : undefined];
  }
}
