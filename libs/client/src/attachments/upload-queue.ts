// Uploads the files of unsent messages, one at a time. A message is delivered only after its files.
import { type Captured, type ControlRequest, isCaptured } from '@belay/conversation';
import {
  Alarm,
  type Clock,
  type Connection,
  engineMessages,
  fileRefusals,
  Refusal,
  type Request,
  refusals,
} from '@belay/wire';
import type { DeviceFiles } from '../device/device-files.ts';
import { upload } from './upload-file.ts';

const RETRY_MS = 2_000;
const PROGRESS_MS = 200;

interface UploadQueueHost {
  readonly conversation: string;
  readonly clock: Clock;
  readonly files: DeviceFiles | undefined;
  /** Undefined until the window has joined. */
  connection(): Connection | undefined;
  unsent(): readonly ControlRequest[];
  /** Makes the outbox check `ready` again. */
  flush(): void;
  /** The message can never be delivered. */
  refused(message: string, sentence: string): void;
  trouble(sentence: string, message?: string): void;
  changed(): void;
}

const capturedFiles = (request: ControlRequest): Captured[] =>
  request.kind === 'message' ? (request.files ?? []).filter(isCaptured) : [];

export class UploadQueue {
  readonly #host: UploadQueueHost;
  readonly #uploaded = new Set<string>();
  readonly #damaged = new Set<string>();
  readonly #retryTimer: Alarm;
  readonly #progressTimer: Alarm;
  #isMoved = false;
  #current: { readonly copy: string; sent: number; active: boolean } | undefined;

  constructor(host: UploadQueueHost) {
    this.#host = host;
    this.#retryTimer = new Alarm(host.clock, () => host.flush());
    this.#progressTimer = new Alarm(host.clock, () => host.changed());
  }

  get busy(): boolean {
    return this.#current?.active ?? false;
  }

  /** Whether all of the request's files are uploaded. If not, this starts the next upload. */
  ready(request: ControlRequest): boolean {
    const next = capturedFiles(request).find(({ copy }) => !this.#uploaded.has(copy));
    const connection = this.#host.connection();
    if (next && connection && !this.busy && !this.#retryTimer.pending && !this.#isMoved)
      void this.#send(connection, request.id, next);
    return next === undefined;
  }

  progress(request: ControlRequest): { readonly sent: number; readonly size: number } | undefined {
    const files = capturedFiles(request);
    const bytesSent = ({ copy, size }: Captured): number =>
      this.#uploaded.has(copy) ? size : this.#current?.copy === copy ? this.#current.sent : 0;
    const sum = (of: (file: Captured) => number): number => files.reduce((total, file) => total + of(file), 0);
    return files.length > 0 ? { sent: sum(bytesSent), size: sum(({ size }) => size) } : undefined;
  }

  /** Makes each file be offered again, in case the engine has lost it. No bytes are resent if the engine has it. */
  forgetUploaded(): void {
    this.#uploaded.clear();
  }

  /** Deletes the device's copies of a request's files, except for any that its `successor` still carries. */
  release(request: ControlRequest, successor?: ControlRequest): void {
    const kept = (successor ? capturedFiles(successor) : []).map(({ copy }) => copy);
    for (const { copy } of capturedFiles(request).filter((file) => !kept.includes(file.copy))) {
      this.#uploaded.delete(copy);
      this.#host.files?.release(copy);
    }
  }

  reconnected(): void {
    this.#isMoved = false;
    this.#retryTimer.clear();
  }

  async #send(connection: Connection, message: string, file: Captured): Promise<void> {
    const host = this.#host;
    const { copy } = file;
    const current = { copy, sent: this.#current?.copy === copy ? this.#current.sent : 0, active: true };
    const wanted = (): boolean =>
      host
        .unsent()
        .flatMap(capturedFiles)
        .some((each) => each.copy === copy);
    this.#current = current;
    try {
      const path = await upload(connection, {
        conversation: host.conversation,
        file,
        read: (offset) => host.files?.read(copy, offset) ?? nothing(),
        progress: (sent) => {
          current.sent = sent;
          this.#progressTimer.ensure(PROGRESS_MS);
          return wanted();
        },
      });
      if (file.folder && !(await isFolder(connection, host.conversation, path))) {
        host.trouble(
          `The engine is too old to unpack folders, so the agent gets the archive ${file.name} instead: update belay there.`,
        );
      }
      this.#uploaded.add(copy);
    } catch (error) {
      const why = this.#reasonFor(error, file);
      if (wanted() && connection === host.connection()) {
        this.#retryTimer.set(RETRY_MS);
        // After a move, the message waits for the conversation's new engine.
        if (why.code === 'moved') this.#isMoved = true;
        else if (why.final) host.refused(message, why.message);
        else if (why.code === 'disk-full' || why.code === 'store') host.trouble(why.message, message);
      }
    }
    current.active = false;
    host.flush();
  }

  /** A first hash mismatch may be due to the engine's partial file. A second means that the local copy is damaged. */
  #reasonFor(error: unknown, { copy, name }: Captured): Refusal {
    if (!(error instanceof Refusal)) return fileRefusals.copyLost(name);
    if (error.code !== 'file-damaged') return error;
    if (this.#damaged.has(copy)) return fileRefusals.copyLost(name);
    this.#damaged.add(copy);
    return error;
  }
}

/** An engine that predates folders ignores the `folder` field, and stores the archive as a file. */
async function isFolder(connection: Connection, conversation: string, path: string): Promise<boolean> {
  const stream = connection.open<Request>({ type: 'stat', conversation, paths: [path] });
  for await (const message of stream.read(engineMessages)) {
    if (message.type === 'stats') return message.paths[0]?.kind !== 'file';
  }
  throw refusals.closed();
}

async function* nothing(): AsyncGenerator<Uint8Array> {}
