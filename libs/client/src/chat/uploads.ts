// Gets the files of unsent messages to the engine, one at a time. A message follows only when its files are there.
import { type Captured, type ControlRequest, isCaptured } from '@belay/conversation';
import { Alarm, type Clock, type Connection, fileRefusals, Refusal } from '@belay/wire';
import type { DeviceFiles } from '../device-files.ts';
import { upload } from '../upload.ts';

const RETRY_MS = 2_000;
const PROGRESS_MS = 200;

export interface UploadsHost {
  readonly conversation: string;
  readonly clock: Clock;
  readonly files: DeviceFiles | undefined;
  /** Undefined until the window has joined. */
  connection(): Connection | undefined;
  unsent(): readonly ControlRequest[];
  /** It is worth asking `ready` again. */
  wake(): void;
  /** The message can never go. */
  refused(message: string, sentence: string): void;
  trouble(sentence: string, message?: string): void;
  changed(): void;
}

const capturedIn = (request: ControlRequest): Captured[] =>
  request.kind === 'message' ? (request.files ?? []).filter(isCaptured) : [];

export class Uploads {
  readonly #host: UploadsHost;
  readonly #landed = new Set<string>();
  readonly #damaged = new Set<string>();
  readonly #pause: Alarm;
  readonly #report: Alarm;
  #current: { readonly copy: string; sent: number; active: boolean } | undefined;

  constructor(host: UploadsHost) {
    this.#host = host;
    this.#pause = new Alarm(host.clock, () => host.wake());
    this.#report = new Alarm(host.clock, () => host.changed());
  }

  get busy(): boolean {
    return this.#current?.active ?? false;
  }

  /** If it is not, this starts on what it lacks. */
  ready(request: ControlRequest): boolean {
    const next = capturedIn(request).find(({ copy }) => !this.#landed.has(copy));
    const connection = this.#host.connection();
    if (next && connection && !this.busy && !this.#pause.pending) void this.#send(connection, request.id, next);
    return next === undefined;
  }

  progress(request: ControlRequest): { readonly sent: number; readonly size: number } | undefined {
    const files = capturedIn(request);
    const sentOf = ({ copy, size }: Captured): number =>
      this.#landed.has(copy) ? size : this.#current?.copy === copy ? this.#current.sent : 0;
    const sum = (of: (file: Captured) => number): number => files.reduce((total, file) => total + of(file), 0);
    return files.length > 0 ? { sent: sum(sentOf), size: sum(({ size }) => size) } : undefined;
  }

  /** The engine may not have what it said it had, so each file is offered again. That costs no bytes if it does. */
  doubt(): void {
    this.#landed.clear();
  }

  release(request: ControlRequest, successor: ControlRequest | undefined): void {
    const kept = (successor ? capturedIn(successor) : []).map(({ copy }) => copy);
    for (const { copy } of capturedIn(request).filter((file) => !kept.includes(file.copy))) {
      this.#landed.delete(copy);
      this.#host.files?.release(copy);
    }
  }

  reconnected(): void {
    this.#pause.clear();
  }

  async #send(connection: Connection, message: string, file: Captured): Promise<void> {
    const host = this.#host;
    const { copy } = file;
    const current = { copy, sent: this.#current?.copy === copy ? this.#current.sent : 0, active: true };
    const wanted = (): boolean =>
      host
        .unsent()
        .flatMap(capturedIn)
        .some((each) => each.copy === copy);
    this.#current = current;
    try {
      await upload(connection, {
        conversation: host.conversation,
        file,
        read: (offset) => host.files?.read(copy, offset) ?? nothing(),
        progress: (sent) => {
          current.sent = sent;
          this.#report.ensure(PROGRESS_MS);
          return wanted();
        },
      });
      this.#landed.add(copy);
    } catch (error) {
      const why = this.#reasonFor(error, file);
      if (wanted() && connection === host.connection()) {
        this.#pause.set(RETRY_MS);
        if (why.final) host.refused(message, why.message);
        else if (why.code === 'disk-full' || why.code === 'store') host.trouble(why.message, message);
      }
    }
    current.active = false;
    host.wake();
  }

  /** One bad hash may be the engine's partial file. A second is this device's copy. */
  #reasonFor(error: unknown, { copy, name }: Captured): Refusal {
    if (!(error instanceof Refusal)) return fileRefusals.copyLost(name);
    if (error.code !== 'file-damaged') return error;
    if (this.#damaged.has(copy)) return fileRefusals.copyLost(name);
    this.#damaged.add(copy);
    return error;
  }
}

async function* nothing(): AsyncGenerator<Uint8Array> {}
