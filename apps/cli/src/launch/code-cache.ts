// Keeps the bytecode that a command ran, for its next start. The runtimes' own caches are taken before any code has
// run, so they hold only the top level of each file, and every function is compiled again on every start.
import type { Script } from 'node:vm';

/** By then a start is over, and V8 has not yet dropped the code that it needed only once. */
const SAVE_AFTER_MS = 3_000;
const USAGE_STATUS = 2;

type Index = [build: number, chunks: [name: string, size: number][]];

export class CodeCache {
  readonly #fs = process.getBuiltinModule('node:fs');
  readonly #vm = process.getBuiltinModule('node:vm');
  readonly #folder: string;
  readonly #file: string;
  readonly #build: number;
  /** Made under the flags that a start has. V8 rejects bytecode under any others. */
  readonly #witness = new this.#vm.Script('').createCachedData();
  readonly #scripts = new Map<string, Script>();
  #stored: Map<string, Buffer> | undefined;
  #forgetting: NodeJS.Timeout | undefined;
  #missed = false;

  constructor(folder: string, args: readonly string[], build: number) {
    const { deno, node } = process.versions;
    this.#folder = folder;
    this.#file = `${folder}/${deno ? `deno-${deno}` : `node-${node}`}-${process.arch}-${commandOf(args)}.code`;
    this.#build = build;
    process.once('exit', (status) => status === USAGE_STATUS || this.#save());
  }

  compile(path: string, source: string): Script {
    const name = path.slice(path.lastIndexOf('/') + 1);
    this.#stored ??= this.#read();
    const cachedData = this.#stored.get(name);
    const script = new this.#vm.Script(source, { filename: path, cachedData });
    this.#scripts.set(name, script);
    if (!cachedData || script.cachedDataRejected) {
      this.#missed = true;
      this.#stored.delete(name);
    }
    this.#forgetting ??= setTimeout(() => this.#rest(), SAVE_AFTER_MS).unref();
    return script;
  }

  #rest(): void {
    this.#save();
    this.#scripts.clear();
    this.#stored = this.#forgetting = undefined;
  }

  #read(): Map<string, Buffer> {
    const stored = new Map<string, Buffer>();
    try {
      const bytes = this.#fs.readFileSync(this.#inOwnFolder());
      let end = bytes.indexOf('\n') + 1;
      const [build, chunks]: Index = JSON.parse(bytes.toString('utf8', 0, end));
      for (const [name, size] of chunks) {
        stored.set(name, bytes.subarray(end, end + size));
        end += size;
      }
      // V8 checks neither that bytecode is whole, nor that it came from this source.
      if (build !== this.#build || end !== bytes.length) stored.clear();
    } catch {
      // There is none yet.
    }
    return stored;
  }

  #save(): void {
    if (!this.#missed || this.#flagsChanged()) return;
    this.#missed = false;
    const code = new Map(this.#stored);
    for (const [name, script] of this.#scripts) code.set(name, script.createCachedData());
    const index: Index = [this.#build, [...code].map(([name, { length }]) => [name, length])];
    const bytes = Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...code.values()]);
    const draft = `${this.#file}.${process.pid}`;
    try {
      this.#fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const file = this.#inOwnFolder();
      try {
        this.#fs.writeFileSync(draft, bytes, { mode: 0o600, flush: true });
        this.#fs.renameSync(draft, file);
      } finally {
        this.#fs.rmSync(draft, { force: true });
      }
    } catch {
      // The next start is as slow as this one, and no worse.
    }
  }

  #flagsChanged(): boolean {
    // Under its first name, V8 would find the script in memory and not look at the bytecode.
    return new this.#vm.Script('', { filename: 'again', cachedData: this.#witness }).cachedDataRejected === true;
  }

  /** Whoever can write the file can run code as this user. */
  #inOwnFolder(): string {
    const found = this.#fs.lstatSync(this.#folder);
    if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) throw new Error('not private');
    return this.#file;
  }
}

/** Each command has a cache of its own, so that a long-lived one holds no other's code. */
function commandOf([first = '', second = '']: readonly string[]): string {
  const words = first === 'engine' ? `${first}-${second}` : first;
  return /^[a-z][a-z-]{0,20}$/.test(words) ? words : 'chat';
}
