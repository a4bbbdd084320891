// The interface that `serve --install` needs from the system's service supervisor: systemd or launchd.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { causeOf } from '@belay/home';
import { hostingRefusals } from '@belay/wire';

export interface ServiceDefinition {
  readonly argv: readonly string[];
  readonly dir: string;
  readonly environment: Readonly<Record<string, string>>;
}

export interface Supervisor {
  /** The path of the file that defines the service. */
  readonly path: string;
  /** Where the user can find the service's output. */
  readonly log: string;
  describe(service: ServiceDefinition): string;
  /** Starts or restarts the service. Resolves with a sentence that says when it will start automatically. */
  start(): Promise<string>;
  /** Does not fail if the service is not running. */
  stop(): Promise<void>;
}

/** How long to wait before restarting a service that has failed. */
export const RESTART_SECONDS = 10;

export async function runServiceCommand(program: string, ...args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args);
  } catch (error) {
    const stderr = (error as { stderr?: string }).stderr?.trim().split('\n')[0];
    const cause = causeOf(error) === 'ENOENT' ? 'it is not on this machine' : stderr || causeOf(error);
    throw hostingRefusals.serviceFailed([program, ...args].join(' '), cause);
  }
}
