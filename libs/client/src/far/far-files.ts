// The files of the conversation that a window has open, as the engine offers them. Each request outlasts a lost link.
import {
  type Clock,
  type Connection,
  type EngineMessage,
  engineMessages,
  type Found,
  farRefusals,
  MAX_PATH_LENGTH,
  MAX_STAT_PATHS,
  Refusal,
  type Request,
  refusals,
} from '@belay/wire';
import { type Upload, upload } from '../upload.ts';
import { download, type Sink } from './download.ts';

/** How long a request waits for the link to come back. */
const PATIENCE_MS = 30_000;
/** Well under a connection's limit of streams. */
const MOST_AT_ONCE = 16;
/** Of failures that the link is not to blame for, such as a file that keeps changing. */
const MOST_TRIES = 3;

export type Listing = EngineMessage<'listing'>;
export type Located = Found & Pick<Listing, 'places'>;

export interface FarHost {
  readonly clock: Clock;
  /** The engine's machine, as the person knows it. */
  readonly machine: string;
  about(): { readonly conversation: string; readonly workspace: string };
  /** Undefined until the window has joined. */
  connection(): Connection | undefined;
  /** It has begun or ceased to expect something from the engine. */
  review(): void;
}

export class FarFiles {
  readonly #host: FarHost;
  readonly #waiting = new Set<() => void>();
  #active = 0;
  #closed = false;

  constructor(host: FarHost) {
    this.#host = host;
  }

  get machine(): string {
    return this.#host.machine;
  }

  get workspace(): string {
    return this.#host.about().workspace;
  }

  get busy(): boolean {
    return this.#active > 0;
  }

  get reachable(): boolean {
    return this.#host.connection() !== undefined;
  }

  /** By path as it was written, those that exist and can be had. */
  async stat(paths: readonly string[]): Promise<Map<string, Found>> {
    const existing = new Map<string, Found>();
    const batches = Array.from({ length: Math.ceil(paths.length / MAX_STAT_PATHS) }, async (_, number) => {
      const batch = paths.slice(number * MAX_STAT_PATHS, (number + 1) * MAX_STAT_PATHS);
      const stats = await this.#ask('stats', (conversation) => ({
        type: 'stat',
        conversation,
        paths: batch.map(bounded),
      }));
      for (const [index, path] of batch.entries()) {
        const found = stats.paths[index];
        if (found) existing.set(path, found);
      }
    });
    await Promise.all(batches);
    return existing;
  }

  /** Rejects with the engine's own sentence if it cannot be had. */
  async find(path: string): Promise<Located> {
    const { found, places } = await this.#ask('found', (conversation) => ({
      type: 'find',
      conversation,
      path: bounded(path),
    }));
    return { ...found, places };
  }

  list(path: string, { after, match }: Pick<Request<'folder'>, 'after' | 'match'> = {}): Promise<Listing> {
    const wanted = { path: bounded(path), after: after && bounded(after), match: match && bounded(match) };
    return this.#ask('listing', (conversation) => ({ type: 'folder', conversation, ...wanted }));
  }

  /** Newest first. */
  async checkpoints(): Promise<EngineMessage<'checkpoints'>['checkpoints']> {
    return (await this.#ask('checkpoints', (conversation) => ({ type: 'checkpoints', conversation }))).checkpoints;
  }

  /** With `most`, only that much of its beginning. */
  download(path: string, sink: Sink, most?: number): Promise<Found> {
    return this.#persist((connection, conversation) =>
      download(connection, { conversation, path: bounded(path), most }, sink),
    );
  }

  /** Resolves with where it landed, among the conversation's attachments. */
  upload(file: Upload['file'], read: Upload['read']): Promise<string> {
    return this.#persist((connection, conversation) =>
      upload(connection, { conversation, file, read, progress: () => true }),
    );
  }

  /** For the window: the link may have come back. */
  changed(): void {
    for (const look of this.#waiting) look();
  }

  close(): void {
    this.#closed = true;
    this.changed();
  }

  #ask<Type extends EngineMessage['type']>(
    type: Type,
    request: (conversation: string) => Request,
  ): Promise<EngineMessage<Type>> {
    return this.#persist(async (connection, conversation) => {
      for await (const message of connection.open(request(conversation)).read(engineMessages)) {
        if (message.type === type) return message as unknown as EngineMessage<Type>;
      }
      throw refusals.closed();
    });
  }

  async #persist<T>(attempt: (connection: Connection, conversation: string) => Promise<T>): Promise<T> {
    const { conversation } = this.#host.about();
    for (let tries = 0; ; ) {
      const connection = await this.#turn();
      try {
        this.#host.review();
        return await attempt(connection, conversation);
      } catch (error) {
        if (!(error instanceof Refusal) || error.final) throw error;
        if (connection === this.#host.connection() && ++tries === MOST_TRIES) throw error;
      } finally {
        this.#active--;
        this.changed();
        this.#host.review();
      }
    }
  }

  /** Resolves, and counts as active, when there is a connection with room on it. */
  #turn(): Promise<Connection> {
    const { promise, resolve, reject } = Promise.withResolvers<Connection>();
    let overdue = false;
    const look = (): void => {
      const connection = this.#host.connection();
      if (this.#closed || (overdue && !connection)) reject(farRefusals.unreachable(this.machine));
      else if (connection && this.#active < MOST_AT_ONCE) {
        this.#active++;
        resolve(connection);
      } else return;
      this.#waiting.delete(look);
      cancel();
    };
    const cancel = this.#host.clock.after(PATIENCE_MS, () => {
      overdue = true;
      look();
    });
    this.#waiting.add(look);
    look();
    return promise;
  }
}

/** The engine hangs up on a longer path, and no file has one, so it is cut to one that is merely absent. */
const bounded = (path: string): string => path.slice(0, MAX_PATH_LENGTH);
