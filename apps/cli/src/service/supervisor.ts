// What `serve --install` needs of the system that starts programs: systemd, or launchd.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { causeOf } from '@belay/home';
import { hostingRefusals } from '@belay/wire';

export interface Job {
  readonly argv: readonly string[];
  readonly dir: string;
  readonly environment: Readonly<Record<string, string>>;
}

export interface Supervisor {
  /** The file that describes the service. */
  readonly path: string;
  /** Where to find what it prints. */
  readonly log: string;
  describe(job: Job): string;
  /** Starts it now, in place of one that runs. Resolves with a sentence on when it will start again. */
  start(): Promise<string>;
  /** Does not fail where it is not running. */
  stop(): Promise<void>;
}

/** How long a service that failed waits before its next try. */
export const RESTART_SECONDS = 10;

export async function order(program: string, ...args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args);
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim().split('\n')[0];
    const cause = causeOf(error) === 'ENOENT' ? 'it is not on this machine' : said || causeOf(error);
    throw hostingRefusals.serviceFailed([program, ...args].join(' '), cause);
  }
}
