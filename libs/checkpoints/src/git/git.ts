// Runs git's plumbing commands, with settings that stop a repository or the environment from making git run a program.

import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Environment } from '@belay/home';
import { codeOf } from '@belay/home';
import { gitEnvironment, SAFE_GIT_FLAGS } from '@belay/workspace';
import { startProcess } from '@belay/workspace/processes';
import { decodeName, type FileName } from '../files/file-name.ts';
import { refusals } from '../refusals.ts';

const MAX_STDERR_LENGTH = 2000;

/** Raw bytes, a stream of them, or a list of records for a command that reads its input with `-z`. */
type GitInput = Buffer | AsyncIterable<Buffer> | readonly FileName[];

interface GitOptions {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
  /** More settings, each as `key=value`. */
  readonly config?: readonly string[];
}

export class Git {
  readonly #options: GitOptions;

  constructor(options: GitOptions) {
    this.#options = options;
  }

  /** Git with the user's own configuration, which decides which files are ignored. */
  static withUserConfig(cwd: string, settings: Environment): Git {
    return new Git({ cwd, env: gitEnvironment(settings, cwd) });
  }

  with({ env, config = [], ...options }: Partial<GitOptions>): Git {
    const own = this.#options;
    return new Git({ ...own, ...options, env: { ...own.env, ...env }, config: [...(own.config ?? []), ...config] });
  }

  /** Use this for any command that reads or writes a checkout's files, which would otherwise run the user's filters. */
  async withoutFilters(): Promise<Git> {
    const keys = await undefinedOnFailure(this.records(['config', '-z', '--name-only', '--get-regexp', '^filter\\.']));
    const sections = new Set(keys?.map((key) => decodeName(key.slice(0, key.lastIndexOf('.')))));
    const unsafe = [...sections].find((section) => /[=\ufffd]/.test(section));
    if (unsafe) throw refusals.gitFailed(`${unsafe} cannot be switched off, because of its name`);
    const off = ['clean=', 'smudge=', 'process=', 'required=false'];
    return this.with({ config: [...sections].flatMap((section) => off.map((each) => `${section}.${each}`)) });
  }

  /** Streams git's output. The process has exited when the generator finishes, even if the caller stops early. */
  async *stream(args: readonly string[], input: GitInput = []): AsyncGenerator<Buffer> {
    const { cwd, env, signal, config = [] } = this.#options;
    signal?.throwIfAborted();
    const command = {
      program: 'git',
      args: [...SAFE_GIT_FLAGS, ...['core.quotePath=false', ...config].flatMap((each) => ['-c', each]), ...args],
      cwd,
      env: { ...env, LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1' },
    };
    const child = startProcess(command, { signal });
    let [stderr, failure]: [string, unknown] = ['', undefined];
    const ended = new Promise<number | null>((resolve) => child.on('close', resolve));
    child.on('error', (error) => (failure = error));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-MAX_STDERR_LENGTH)));
    const fed = feed(child.stdin, input);
    let status: number | null;
    try {
      yield* child.stdout;
      await ended;
    } finally {
      // A child with no pid never started, so there is nothing to kill.
      if (child.pid) child.kill();
      status = await ended;
      failure ??= await fed;
    }
    signal?.throwIfAborted();
    if (codeOf(failure) === 'ENOENT') throw refusals.noGit();
    if (failure) throw failure;
    if (status !== 0) throw refusals.gitFailed(/^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? `exit ${status}`);
  }

  async run(args: readonly string[], input?: GitInput): Promise<string> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.stream(args, input)) chunks.push(chunk);
    return Buffer.concat(chunks).toString().replace(/\n$/, '');
  }

  tryRun(args: readonly string[]): Promise<string | undefined> {
    return undefinedOnFailure(this.run(args));
  }

  /** Returns the records that a command prints with `-z`. */
  async records(args: readonly string[], limit: number = Infinity, input?: GitInput): Promise<FileName[]> {
    const records: FileName[] = [];
    let rest = '';
    for await (const chunk of this.stream(args, input)) {
      const pieces = (rest + chunk.toString('latin1')).split('\0');
      rest = pieces.pop() ?? '';
      for (const piece of pieces) records.push(piece);
      if (records.length > limit) throw refusals.tooManyFiles();
    }
    return records;
  }
}

/** Resolves with the error of an input that failed, since git may take what it got until then for the whole. */
async function feed(stdin: Writable, input: GitInput): Promise<unknown> {
  if (Buffer.isBuffer(input)) return void stdin.end(input);
  if (!(Symbol.asyncIterator in input))
    return void stdin.end(Buffer.from(input.map((record) => `${record}\0`).join(''), 'latin1'));
  // If git stopped reading, its own exit status says why.
  const isClosed = (error: unknown): boolean => /^(EPIPE|ECONNRESET|ERR_STREAM_)/.test(String(codeOf(error)));
  return pipeline(input, stdin).catch((error: unknown) => (isClosed(error) ? undefined : error));
}

/** Resolves with undefined if git exits with a non-zero status, which is how many of its commands answer no. */
export function undefinedOnFailure<Answer>(answer: Promise<Answer>): Promise<Answer | undefined> {
  return answer.catch((error: unknown) => {
    if (codeOf(error) !== 'git-failed') throw error;
    return undefined;
  });
}

/** Like `Promise.all`, but waits for every promise to settle, so that no git is left running after a failure. */
export async function awaitAll<const Work extends readonly Promise<unknown>[]>(
  work: Work,
): Promise<{ -readonly [At in keyof Work]: Awaited<Work[At]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
