// The context that every command receives: this machine's BELAY_HOME, and this copy of belay.
import type { DialOptions } from '@belay/client';
import { DENO_FLAGS, Home, NODE_FLAGS, readSettings, type Settings } from '@belay/home';
import { launch, localTransport, newestProgram, type Program } from '@belay/transports/local';
import { final, systemClock, type Transport } from '@belay/wire';
import { BUILD } from './build.ts';

export interface ContextOptions {
  readonly hasRemoteUser?: boolean;
  /** The command also works when an outside agent starts it, with BELAY_HOME hidden. */
  readonly runsUnderAgent?: boolean;
}

export class Context {
  readonly home: Home;
  readonly program: Program;
  /** True if the engine is running this command for a user on another machine. */
  readonly hasRemoteUser: boolean;
  readonly isHomeHidden: boolean;

  constructor(script: string, { hasRemoteUser = false, runsUnderAgent = false }: ContextOptions = {}) {
    this.hasRemoteUser = hasRemoteUser;
    this.home = new Home(process.env);
    this.isHomeHidden = this.home.isHidden();
    if (!this.isHomeHidden) this.home.prepare();
    else if (!runsUnderAgent) {
      const cause = `${this.home.root} is hidden from the agent that runs this command`;
      throw final('hidden-home', `${cause}: run it in a shell of your own.`);
    }
    const flags = [...(process.versions.deno ? DENO_FLAGS : NODE_FLAGS)];
    this.program = { build: BUILD, runtime: process.execPath, flags, script };
  }

  /** The current folder. Throws a refusal if the folder has been deleted. */
  get folder(): string {
    try {
      return process.cwd();
    } catch {
      throw final('no-folder', 'The current folder no longer exists: `cd` to one that does.');
    }
  }

  settings(): Settings {
    return readSettings(this.home, process.env);
  }

  dialOptions(transport: Transport): DialOptions {
    return { transport, clock: systemClock, build: BUILD };
  }

  /** Options for connecting to this machine's engine, starting it if needed. */
  engine(): DialOptions {
    newestProgram(this.home, this.program);
    return this.dialOptions(localTransport(this.home, () => this.startEngine()));
  }

  /** Options for connecting to this machine's engine without starting or replacing it. */
  runningEngine(): DialOptions {
    return { ...this.dialOptions(localTransport(this.home)), build: { version: '0.0.0', time: 0 } };
  }

  startEngine(): Promise<void> {
    return launch(this.home, newestProgram(this.home, this.program), ['engine', 'run']);
  }
}

export function omitUndefined(environment: Settings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
}
