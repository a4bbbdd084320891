// Turns the paths that a conversation mentions into URLs, for those that exist on the engine.
import type { Found } from '@belay/wire';
import type { SessionContext } from '../session/session-context.ts';
import type { PathUrls } from '../view/surface-api.ts';
import type { RemoteFiles } from './remote-files.ts';

/** The timeout for the engine's answer. The terminal keeps rows out of its scrollback until the answer comes. */
const CONFIRM_MS = 2_000;
/** The shortest gap between requests to another machine. One request a row would add a third to a reply's bytes. */
const BATCH_MS = 800;
const MAX_PREFETCH_BYTES = 2 * 1024 * 1024;
/** A file's modification time can lag the real time by up to one kernel tick. */
const TICK_MS = 10;

const NO_URLS: PathUrls = new Map();

export class PathResolver {
  readonly #remoteFiles: RemoteFiles;
  readonly #context: SessionContext;
  #askedAt = Number.NEGATIVE_INFINITY;
  #batch: { readonly paths: Set<string>; readonly urls: Promise<PathUrls> } | undefined;

  constructor(remoteFiles: RemoteFiles, context: SessionContext) {
    this.#remoteFiles = remoteFiles;
    this.#context = context;
  }

  /**
   * Calls in the same task, or within `BATCH_MS` of the last request, share one request. Never rejects, and times out
   * quickly. Also prefetches the small files that were modified after `since`, on the engine's clock.
   */
  resolve(paths: readonly string[], since: number): Promise<PathUrls> {
    const { engine, clock } = this.#context;
    const { state } = engine.state;
    if (state === 'reconnecting' || state === 'ended') return Promise.resolve(NO_URLS);
    if (!this.#batch) {
      const wait = this.#remoteFiles.isLocal ? 0 : Math.min(BATCH_MS, this.#askedAt + BATCH_MS - clock.now());
      const batched = new Set<string>();
      const urls = new Promise<void>((resolve) => (wait > 0 ? clock.after(wait, resolve) : resolve())).then(() => {
        this.#batch = undefined;
        return this.#lookUpWithTimeout([...batched], since);
      });
      this.#batch = { paths: batched, urls };
    }
    for (const path of paths) this.#batch.paths.add(path);
    return this.#batch.urls;
  }

  #lookUpWithTimeout(paths: readonly string[], since: number): Promise<PathUrls> {
    const { clock } = this.#context;
    this.#askedAt = clock.now();
    return new Promise((resolve) => {
      const cancel = clock.after(CONFIRM_MS, () => resolve(NO_URLS));
      this.#lookUp(paths, since)
        .catch(() => NO_URLS)
        .then(resolve)
        .then(cancel);
    });
  }

  async #lookUp(paths: readonly string[], since: number): Promise<PathUrls> {
    const urls = new Map<string, string>();
    for (const [path, found] of await this.#remoteFiles.stat(paths)) {
      const viewer = await this.#remoteFiles.viewer();
      if (viewer || this.#remoteFiles.isLocal) urls.set(path, viewer?.address(found) ?? fileUrl(found));
      if (found.kind === 'file' && found.size <= MAX_PREFETCH_BYTES && found.modified >= since - TICK_MS) {
        viewer?.fetchAhead(found);
      }
    }
    return urls;
  }
}

const fileUrl = ({ path }: Found): string => `file://${path.split('/').map(encodeURIComponent).join('/')}`;
