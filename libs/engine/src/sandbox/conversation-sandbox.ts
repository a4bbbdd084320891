// Runs a conversation's commands in its sandbox (X1 to X4), mirrors its jobs' ports, and closes it when it is idle.
import { join } from 'node:path';
import type { AgentNeeds, HiddenFiles, SandboxedCall, SandboxedProcess, Turn } from '@belay/agent';
import { lastsForConversation } from '@belay/guard';
import { makeFolder } from '@belay/home';
import type { Profile, Sandbox, WorkspaceView } from '@belay/sandbox';
import { Alarm, SerialQueue, sandboxRefusals } from '@belay/wire';
import { type Access, type Containment, contains, hasSandbox, isInside, realPath } from '@belay/workspace';
import type { Command } from '@belay/workspace/processes';
import type { AgentSelection } from '../conversation/agent-selection.ts';
import type { ConversationPorts } from '../conversation/conversation-ports.ts';
import type { Transcript } from '../conversation/transcript.ts';
import type { EngineOptions } from '../options.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { ConversationGuard } from '../turn/conversation-guard.ts';
import type { AccessQuestions } from './access-questions.ts';
import { AgentFiles } from './agent-files.ts';
import { buildPathRules, buildProfile } from './build-profile.ts';

const POLL_MS = 500;
/** An open sandbox holds about 40 MB, and opening one again takes about a tenth of a second. */
const IDLE_MS = 120_000;

interface SandboxOptions extends Pick<EngineOptions, 'sandbox' | 'checkpoints' | 'home' | 'clock' | 'log'> {
  readonly store: ConversationStore;
  readonly transcript: Transcript;
  readonly guard: ConversationGuard;
  readonly selection: AgentSelection;
  readonly questions: AccessQuestions;
  readonly ports: ConversationPorts;
  hasJobs(): boolean;
}

export class ConversationSandbox {
  readonly #options: SandboxOptions;
  readonly #timer: Alarm;
  #sandbox: Sandbox | undefined;
  readonly #agentFiles: AgentFiles;
  /** Sub-agents run commands at the same time. They start and finish one at a time, since each reviews the workspace. */
  readonly #queue = new SerialQueue();
  readonly #commands = new Set<{ readonly hasProcess: boolean }>();
  /** Whether anything was left running after the last command, and so may have changed the workspace since. */
  #hadProcesses = false;
  /** Whether the checkpoints have been told of jobs, but not yet of their end. */
  #hasJobSteps = false;
  #reviewed: WorkspaceView | undefined;
  #usedAt = 0;
  #isUnloaded = false;
  /** Whether the sandbox was opened ahead of a command, and none has come. */
  #isUnused = false;
  #mirroring: Promise<void> = Promise.resolve();

  constructor(options: SandboxOptions) {
    this.#options = options;
    this.#agentFiles = new AgentFiles(options);
    this.#timer = new Alarm(options.clock, () => void this.#poll().catch(options.log));
  }

  /** Whether the mode and the settings call for a sandbox. */
  get isWanted(): boolean {
    const { sandbox, selection } = this.#options;
    const setting = selection.settings().BELAY_SANDBOX || 'on';
    if (!/^(on|off)$/i.test(setting)) throw sandboxRefusals.badSetting('BELAY_SANDBOX', setting, 'on or off');
    return sandbox !== undefined && setting.toLowerCase() === 'on' && selection.mode !== 'full';
  }

  async open(): Promise<Containment | undefined> {
    const { transcript, selection } = this.#options;
    if (!this.isWanted) return undefined;
    const failure = await (await this.#get()).open();
    // This comes after the wait, during which `openAhead` may have found the sandbox not yet open.
    this.#isUnused = false;
    if (failure?.message !== transcript.status.noSandbox) {
      transcript.commit(() => {
        transcript.set({ noSandbox: failure?.message });
        if (!failure) return;
        const sentence = `There is no sandbox, because ${failure.message}, so commands are questions. To get one, ${failure.fix}.`;
        transcript.append({ kind: 'notice', tone: 'warning', sentence });
      });
    }
    return failure?.containment ?? (selection.mode === 'plan' ? 'read-only' : 'workspace');
  }

  /** Opens the sandbox before a command has asked for it. A failure is left for `open` to find again and report. */
  async openAhead(): Promise<void> {
    if (!this.isWanted || this.#sandbox?.isOpen || this.#options.transcript.status.noSandbox) return;
    this.#isUnused = true;
    await (await this.#get()).open();
  }

  /** Finds what a command must not change. The result is used only while the turn's snapshot stays current. */
  async scanAhead(turn: Turn): Promise<void> {
    const { guard, checkpoints } = this.#options;
    const sandbox = this.#sandbox;
    if (!this.isWanted || !sandbox?.isOpen) return;
    const unrecorded = (await checkpoints?.())?.listUnrecorded(turn);
    if (!unrecorded || this.#isCommandRunning) return;
    await this.#queue.run(() => sandbox.findRisk({ unrecorded, rules: buildPathRules(guard) }));
  }

  closeIfUnused(): void {
    if (this.#isUnused) this.#sandbox?.close();
    this.#isUnused = false;
  }

  hideFiles(needs: AgentNeeds): Promise<HiddenFiles | undefined> {
    return this.#agentFiles.hide(this.#options.guard, this.#options.selection.settings(), needs);
  }

  async findPrivatePath(path: string, mayCreate: boolean): Promise<string | undefined> {
    const roots = this.#options.guard.getRoots('read');
    const isShared = [roots.workspace, roots.belayHome, ...roots.added].some((root) => contains(root, path));
    const mayBePrivate = [roots.userHome, realPath(roots.userHome), '/tmp'].some((folder) => contains(folder, path));
    if (isShared || !mayBePrivate || isInside(path, roots)) return undefined;
    return hasSandbox(await this.open()) ? this.#sandbox?.findPrivatePath(path, mayCreate) : undefined;
  }

  /** `recorded` is the turn whose checkpoint holds the command's changes: `turn`, or a sub-agent's parent. */
  async start(turn: Turn, command: Command, call: SandboxedCall, recorded: Turn): Promise<SandboxedProcess> {
    const { script, isReadOnly, access } = call;
    const { guard, questions, checkpoints } = this.#options;
    const [
      { describeUnswitched, explainFailure, explainSilentFailure, saveRefs, showsBlockedWrite },
      sandbox,
      recorder,
    ] = [await this.#load(), await this.#get(), await checkpoints?.()];
    const readState = (): WorkspaceView => ({
      unrecorded: recorder?.listUnrecorded(recorded),
      rules: buildPathRules(guard),
    });
    const overruled = new AbortController();
    const endCommand = questions.beginCommand(recorded.id, {
      script,
      subAgent: turn.subAgent?.title,
      overrule: () => overruled.abort(),
    });
    const running = { hasProcess: false };
    this.#commands.add(running);
    const end = (): void => {
      this.#commands.delete(running);
      this.#usedAt = this.#options.clock.now();
    };
    try {
      if (this.#hadProcesses && this.#commands.size === 1) await this.#review(readState(), false);
      this.keepAccess(access);
      const risk = !isReadOnly && (await this.#queue.run(() => sandbox.findRisk(readState())));
      const reason = risk && `${risk} If you deny this, commands can only read the workspace.`;
      const refusal = reason && (await questions.request({ kind: 'unrecorded', target: '' }, turn.signal, reason));
      turn.signal.throwIfAborted();
      const workspace = isReadOnly || refusal ? 'read' : 'write';
      const profile: Profile = {
        ...buildProfile(guard, access, isReadOnly),
        ...readState(),
        workspace,
        turn: recorded.id,
      };
      const isAlone = !sandbox.hasProcesses;
      if (profile.mayWriteGit) saveRefs(guard.getRoots('run'), script);
      const { child, mounts } = await this.#queue.run(async () => {
        const overlaps = [...this.#commands].some(({ hasProcess }) => hasProcess);
        const started = await sandbox.start(command, script, { ...profile, overlaps }, turn.signal);
        running.hasProcess = true;
        return started;
      });
      const waitedBefore = questions.waitedMs;
      return {
        child,
        isAlone,
        overruled: isAlone ? overruled.signal : undefined,
        waitedMs: () => questions.waitedMs - waitedBefore,
        finish: async (output, hasFailed) => {
          const blocked = endCommand();
          await turn.afterChange?.();
          const hints =
            hasFailed || profile.mayWriteGit || showsBlockedWrite(output)
              ? explainFailure(output, mounts, turn.workspace)
              : [];
          if (hasFailed && !profile.mayWriteGit) hints.push(...explainSilentFailure(script, output));
          const warnings = await this.#queue.run(() => {
            end();
            // The workspace is not recorded again until the last of the sub-agents' commands has ended.
            if (turn.subAgent) sandbox.forgetWorkspace();
            return this.#review(readState(), true);
          });
          const unswitched = profile.mayWriteGit && describeUnswitched(output);
          if (unswitched) turn.report({ type: 'notice', sentence: unswitched });
          if (!this.#isCommandRunning) {
            this.#hadProcesses = sandbox.hasProcesses;
            this.#hasJobSteps ||= this.#hadProcesses;
            await (this.#hadProcesses ? recorder?.noteJob(recorded) : this.#noteJobsEnded());
          }
          await this.#mirrorPorts();
          return [...blocked, ...hints, ...warnings].map((note) => `[Sandbox: ${note}]`);
        },
      };
    } catch (error) {
      endCommand();
      end();
      throw error;
    }
  }

  keepAccess(access: readonly Access[]): void {
    for (const each of access.filter(lastsForConversation)) this.#options.questions.grant(each);
  }

  jobStarted(): void {
    if (this.#sandbox && !this.#isUnloaded) this.#timer.set(0);
  }

  jobEnded(): void {
    if (!this.#sandbox || this.#isUnloaded) return;
    this.#timer.set(0);
    if (this.#isCommandRunning || !this.#reviewed) return;
    this.#sandbox.forgetWorkspace();
    this.#review(this.#reviewed, false).catch(this.#options.log);
  }

  unload(): void {
    this.#isUnloaded = true;
    this.#timer.clear();
    this.#sandbox?.close();
  }

  get #isCommandRunning(): boolean {
    return this.#commands.size > 0;
  }

  /** Warns the user of what has been created that would run by itself, and returns the warnings. */
  async #review(state: WorkspaceView, isCertain: boolean): Promise<string[]> {
    this.#reviewed = state;
    const warnings = (await this.#sandbox?.review(state, isCertain)) ?? [];
    if (this.#isUnloaded) return [];
    for (const sentence of warnings) this.#options.transcript.append({ kind: 'notice', tone: 'warning', sentence });
    return warnings;
  }

  async #noteJobsEnded(): Promise<void> {
    if (!this.#hasJobSteps) return;
    this.#hasJobSteps = false;
    (await this.#options.checkpoints?.())?.noteJobsEnded(this.#options.store.id);
  }

  async #poll(): Promise<void> {
    const { clock, hasJobs } = this.#options;
    if (this.#isCommandRunning || this.#sandbox?.hasProcesses) this.#usedAt = clock.now();
    else await this.#noteJobsEnded();
    if (this.#isUnloaded || clock.now() - this.#usedAt >= IDLE_MS) return this.#sandbox?.close();
    this.#timer.set(hasJobs() || this.#hasJobSteps ? POLL_MS : IDLE_MS);
    await this.#mirrorPorts();
  }

  /** Waits while a foreground command runs, because the ports that its tests listen on are of no use to the user. */
  #mirrorPorts(): Promise<void> {
    const { transcript, store, selection, sandbox: support, ports, log } = this.#options;
    const mirror = async (): Promise<void> => {
      if (this.#isCommandRunning || this.#isUnloaded) return;
      const reserved = async (): Promise<readonly number[]> =>
        (await support?.listReservedPorts(selection.settings(), store.workspace)) ?? [];
      for (const { inside, outside } of (await this.#sandbox?.mirrorPorts(reserved)) ?? []) {
        const sentence = `Port ${inside} in the sandbox is now http://localhost:${outside} on the conversation's machine.`;
        transcript.commit(() => {
          transcript.append({ kind: 'notice', tone: 'info', sentence });
          store.addHistory({
            kind: 'aside',
            text: `${sentence} The person can open that, and commands keep using ${inside}.`,
          });
        });
      }
      ports.setMirrored(this.#sandbox?.mirroredPorts ?? []);
    };
    this.#mirroring = this.#mirroring.then(mirror).catch(log);
    return this.#mirroring;
  }

  #load(): Promise<typeof import('@belay/sandbox')> {
    return this.#options.sandbox?.load() ?? Promise.reject(new Error('This engine has no sandbox.'));
  }

  async #get(): Promise<Sandbox> {
    const { guard, home, store, selection, questions, clock, sandbox: support } = this.#options;
    const { Sandbox } = await this.#load();
    if (this.#isUnloaded) throw new Error('The conversation has been closed.');
    makeFolder(home.conversation(store.id));
    this.#sandbox ??= new Sandbox({
      roots: guard.getRoots('run'),
      bridge: support?.bridge ?? [],
      socketPath: (name) => home.socketPath(join('run', `${store.id.slice(0, 12)}-${name}.sock`)),
      permit: (access, signal) => questions.request(access, signal),
      settings: () => selection.settings(),
    });
    this.#usedAt = clock.now();
    this.#timer.ensure(IDLE_MS);
    return this.#sandbox;
  }
}
