// Saves the bytecode that a command ran, so that its next start need not compile it. Node's and Deno's own caches are
// written before any code has run, so they hold only each file's top level, and each start recompiles the functions.
import type { Stats } from 'node:fs';
import type { Script } from 'node:vm';

/** By then start-up is over, and V8 has not yet discarded the bytecode of functions that ran only once. */
const SAVE_AFTER_MS = 3_000;
const USAGE_EXIT_STATUS = 2;

/** The first line of a cache file. The chunks' bytecode follows, in the same order. */
type Header = [version: string, chunks: [name: string, size: number][]];

/** There is one file for each runtime and command, which an upgrade overwrites, so the folder does not grow. */
export class CodeCache {
  // An `import` of node:fs would load all of its lazy parts too, which takes several milliseconds.
  readonly #fs = process.getBuiltinModule('node:fs');
  readonly #vm = process.getBuiltinModule('node:vm');
  readonly #folder: string;
  readonly #file: string;
  readonly #version: string;
  /** Bytecode from start-up. V8 rejects it once its flags have changed, which is how a change is detected. */
  readonly #flagsProbe = new this.#vm.Script('').createCachedData();
  readonly #scripts = new Map<string, Script>();
  #bytecode: Map<string, Buffer> | undefined;
  #saveTimer: NodeJS.Timeout | undefined;
  #hadMiss = false;

  constructor(folder: string, args: readonly string[], buildTime: number) {
    const { deno, node } = process.versions;
    this.#folder = folder;
    this.#file = `${folder}/${deno ? 'deno' : 'node'}-${nameCommand(args)}.code`;
    this.#version = `${buildTime} ${deno ?? node} ${process.platform} ${process.arch}`;
    // A mistyped command must not leave a file behind.
    process.once('exit', (status) => status === USAGE_EXIT_STATUS || this.#save());
  }

  compile(path: string, source: string): Script {
    const name = path.slice(path.lastIndexOf('/') + 1);
    this.#bytecode ??= this.#read();
    const cachedData = this.#bytecode.get(name);
    const script = new this.#vm.Script(source, { filename: path, cachedData });
    this.#scripts.set(name, script);
    if (!cachedData || script.cachedDataRejected) {
      this.#hadMiss = true;
      this.#bytecode.delete(name);
    }
    this.#saveTimer ??= setTimeout(() => this.#saveAndFreeMemory(), SAVE_AFTER_MS).unref();
    return script;
  }

  #saveAndFreeMemory(): void {
    this.#save();
    this.#scripts.clear();
    this.#bytecode = this.#saveTimer = undefined;
  }

  #read(): Map<string, Buffer> {
    const bytecode = new Map<string, Buffer>();
    try {
      if (!isPrivateFolder(this.#fs.lstatSync(this.#folder))) return bytecode;
      const bytes = this.#fs.readFileSync(this.#file);
      let end = bytes.indexOf('\n') + 1;
      const [version, chunks]: Header = JSON.parse(bytes.toString('utf8', 0, end));
      for (const [name, size] of chunks) {
        bytecode.set(name, bytes.subarray(end, end + size));
        end += size;
      }
      // V8 checks neither that bytecode is complete, nor that it was compiled from this source.
      if (version !== this.#version || end !== bytes.length) bytecode.clear();
    } catch {
      // There is no usable file yet.
    }
    return bytecode;
  }

  #save(): void {
    if (!this.#hadMiss || this.#haveFlagsChanged()) return;
    this.#hadMiss = false;
    try {
      // The parent folder is never created, because a command such as `--version` must not create BELAY_HOME.
      if (!this.#fs.existsSync(this.#folder)) this.#fs.mkdirSync(this.#folder, 0o700);
      if (isPrivateFolder(this.#fs.lstatSync(this.#folder))) this.#write(this.#serialize());
    } catch {
      // The folder is missing, read-only or full. That only makes the next start as slow as this one.
    }
  }

  #serialize(): Buffer {
    const bytecode = new Map(this.#bytecode);
    for (const [name, script] of this.#scripts) bytecode.set(name, script.createCachedData());
    const header: Header = [this.#version, [...bytecode].map(([name, { length }]) => [name, length])];
    return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...bytecode.values()]);
  }

  #write(bytes: Buffer): void {
    const temporary = `${this.#file}.${process.pid}`;
    try {
      this.#fs.writeFileSync(temporary, bytes, { mode: 0o600, flush: true });
      this.#fs.renameSync(temporary, this.#file);
    } finally {
      this.#fs.rmSync(temporary, { force: true });
    }
  }

  /** Bytecode that is saved after a change would be rejected by the next start, which has the original flags. */
  #haveFlagsChanged(): boolean {
    // Under the probe's own file name, V8 would find the script in memory and ignore the bytecode.
    return new this.#vm.Script('', { filename: 'again', cachedData: this.#flagsProbe }).cachedDataRejected === true;
  }
}

/** Anyone who can write to the cache can run code as this user. */
function isPrivateFolder(stats: Stats): boolean {
  return stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/** Each command has its own file, so that a long-running command does not load the bytecode of the others. */
function nameCommand([first = '', second = '']: readonly string[]): string {
  const name = first === 'engine' ? `${first}-${second}` : first;
  return /^[a-z][a-z-]{0,20}$/.test(name) ? name : 'chat';
}
