// One container. It has no mounts or mapped ports, so a scenario does everything there by running commands.
import { join } from 'node:path';
import { GenericContainer, PullPolicy, type StartedNetwork, type StartedTestContainer } from 'testcontainers';
import type { Outcome, Runtime } from '../machine.ts';
import { until } from '../until.ts';
import { HOST_KINDS, type HostKind } from './host-kinds.ts';
import { imageName } from './run/images.ts';
import type { RunSettings } from './run/settings.ts';
import { TmuxWindow } from './tmux-window.ts';

const LOGS = '/var/log/e2e';
const LAUNCHERS: Readonly<Record<Runtime, string>> = {
  node: 'node',
  deno: 'deno run --allow-all --no-config --no-lock',
};
const DIAGNOSTICS_SCRIPT = `ps -eo user,pid,stat,etime,args; ss -tanp; nft list ruleset; find /home -type f -ls
  tail -v -n 500 ${LOGS}/*.log /home/*/.belay/*.log`;

export interface HostOptions {
  /** The host name, which is also its device name. Defaults to the kind, so set it when two hosts share a kind. */
  readonly name?: string;
  readonly runtime?: Runtime;
  /** Starts the container with the options that `belay doctor` asks for. Without them, commands are questions. */
  readonly allowsSandbox?: boolean;
}

interface CommandOptions {
  readonly root?: boolean;
  readonly env?: Record<string, string>;
}

class UnconfinedContainer extends GenericContainer {
  constructor(image: string) {
    super(image);
    this.withSecurityOpt('seccomp=unconfined', 'apparmor=unconfined');
    // The daemon does not know `systempaths=unconfined`. The `docker` command translates it into this.
    Object.assign(this.hostConfig, { MaskedPaths: [], ReadonlyPaths: [] });
  }
}

export class Host {
  readonly name: string;
  readonly address: string;
  readonly #kind: HostKind;
  readonly #container: StartedTestContainer;
  readonly #windows: TmuxWindow[] = [];

  static async start(kind: HostKind, run: RunSettings, network: StartedNetwork, options: HostOptions): Promise<Host> {
    const { name = kind, runtime = 'node' } = options;
    const { artifacts } = HOST_KINDS[kind];
    const launcher = `#!/bin/sh\nexec ${LAUNCHERS[runtime]} /opt/belay/dist/belay.js "$@"\n`;
    const Container = options.allowsSandbox ? UnconfinedContainer : GenericContainer;
    const container = await new Container(imageName(kind, run.tag))
      .withPullPolicy(PullPolicy.neverPull())
      .withName(`${network.getName()}-${name}`)
      .withHostname(name)
      .withNetwork(network)
      .withAddedCapabilities('NET_ADMIN')
      .withCopyDirectoriesToContainer(
        artifacts.map((part) => ({ source: join(run.artifacts, part), target: `/opt/${part}` })),
      )
      .withCopyContentToContainer(
        artifacts.includes('belay') ? [{ content: launcher, target: '/usr/local/bin/belay', mode: 0o755 }] : [],
      )
      .start();
    return new Host(kind, container, container.getIpAddress(network.getName()));
  }

  private constructor(kind: HostKind, container: StartedTestContainer, address: string) {
    this.name = container.getHostname();
    this.address = address;
    this.#kind = kind;
    this.#container = container;
  }

  /** Runs a shell script as the host's user, and resolves with its outcome even if it fails. */
  async tryRun(script: string, { root, env }: CommandOptions = {}): Promise<Outcome> {
    const { user, folder } = HOST_KINDS[this.#kind];
    const options = { user: root ? 'root' : user, workingDir: folder, env };
    const { exitCode, stdout, stderr } = await this.#container.exec(['sh', '-ec', script], options);
    return { status: exitCode, stdout, stderr };
  }

  /** Runs a shell script and resolves with its stdout. Throws if the script fails. */
  async run(script: string, options?: CommandOptions): Promise<string> {
    const { status, stdout, stderr } = await this.tryRun(script, options);
    if (status !== 0) throw new Error(`On ${this.name}, \`${script}\` exited with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** Starts a background program, and waits until its log matches `ready`. */
  async spawn(name: string, command: string, ready: RegExp, options?: CommandOptions): Promise<RegExpExecArray> {
    const log = `${LOGS}/${name}.log`;
    const script = `setsid ${command} >${log} 2>&1 & echo $! | tee ${LOGS}/${name}.pid`;
    const pid = Number(await this.run(`[ ! -e ${log} ] || mv ${log} ${LOGS}/${name}-earlier.log; ${script}`, options));
    let output = '';
    return until(
      async () => {
        const { status, stdout } = await this.tryRun(`cat ${log} || true; test -e /proc/${pid}`);
        output = stdout;
        if (status !== 0) throw new Error(`On ${this.name}, ${name} exited:\n${output}`);
        return ready.exec(output);
      },
      () => `${ready} from ${name} on ${this.name}:\n${output}`,
    );
  }

  /** Kills the program that `spawn` started under this name. */
  async killSpawned(name: string): Promise<void> {
    await this.kill(Number(await this.read(`${LOGS}/${name}.pid`)));
  }

  /** Sends SIGKILL, and waits until the process has exited. */
  async kill(pid: number): Promise<void> {
    await this.run(`kill -KILL ${pid}; while [ -e /proc/${pid}/fd/0 ]; do sleep 0.02; done`, { root: true });
  }

  /** Resolves with undefined if there is no such file. */
  async read(path: string): Promise<string | undefined> {
    const { status, stdout } = await this.tryRun('cat "$FILE"', { env: { FILE: path } });
    return status === 0 ? stdout : undefined;
  }

  async write(path: string, text: string): Promise<void> {
    await this.run('mkdir -p "$(dirname "$FILE")"; printf %s "$TEXT" >"$FILE"', { env: { FILE: path, TEXT: text } });
  }

  /** `source` is a file on the machine that runs the scenarios. */
  copyIn(source: string, target: string): Promise<void> {
    return this.#container.copyFilesToContainer([{ source, target, mode: 0o644 }]);
  }

  copyFolderIn(source: string, target: string): Promise<void> {
    return this.#container.copyDirectoriesToContainer([{ source, target }]);
  }

  /** Lists the files that contain `text`, in every folder that a user can write to. */
  async findFilesContaining(text: string): Promise<string[]> {
    const script = 'grep -rlF -D skip -e "$TEXT" /home /tmp /var/tmp /var/log/e2e /dev/shm || [ $? = 1 ]';
    const search = async (): Promise<string[] | undefined> => {
      const { status, stdout, stderr } = await this.tryRun(script, { root: true, env: { TEXT: text } });
      if (status === 0) return stdout.match(/.+/g) ?? [];
      // A temporary file went away during the search, perhaps to a new name, so the whole search is made again.
      if (/^(.*: No such file or directory\n)+$/.test(stderr)) return undefined;
      throw new Error(`On ${this.name}, the search for "${text}" failed:\n${stderr}`);
    };
    return until(search, () => `the files on ${this.name} to stop changing`);
  }

  /** Runs a command in tmux. */
  async window(command: string): Promise<TmuxWindow> {
    const window = await TmuxWindow.open(this, `window-${this.#windows.length + 1}`, command);
    this.#windows.push(window);
    return window;
  }

  /** Collects screens, logs and system state for debugging a failure. The keys are file names. */
  async collectDiagnostics(): Promise<Map<string, string>> {
    const files = new Map<string, string>();
    for (const window of this.#windows) files.set(`${this.name}-${window.name}.txt`, await window.text().catch(String));
    const { stdout, stderr } = await this.tryRun(`set +e; ${DIAGNOSTICS_SCRIPT}`, { root: true });
    return files.set(`${this.name}.log`, stdout + stderr);
  }

  async stop(): Promise<void> {
    await this.#container.stop({ timeout: 0 });
  }
}
