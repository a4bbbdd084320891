// The system's ssh, so that aliases, jump hosts, certificates and hardware keys are as the person set them up.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Refusal, refusals, sshRefusals } from '@belay/wire';
import { ConnectLimit } from './connect-limit.ts';
import { BATCH, batchJump, configOf, targetOf } from './openssh-config.ts';
import { answerPrompts } from './prompts.ts';
import { type Attempt, Complaints, type Session, type SshClient } from './session.ts';
import type { SshOptions } from './transport.ts';

const SSH_ITSELF_FAILED = 255;
/** A jump host's ssh shares the stderr, and may outlive the one that belay started. */
const LAST_WORDS_MS = 200;
/** What ssh says and then waits on, such as an address to visit, is shown after this. An error is gone by then. */
const WAITING_MS = 1_500;

/** Settings that are meant for a person's shell. Each is undone only if it is set, since an old ssh knows few. */
const FOR_A_SHELL: Readonly<Record<string, string>> = {
  remotecommand: 'none',
  sessiontype: 'default',
  stdinnull: 'no',
  forkafterauthentication: 'no',
  permitlocalcommand: 'no',
  visualhostkey: 'no',
};
const ALWAYS = ['ClearAllForwardings=yes', 'ServerAliveInterval=15', 'ServerAliveCountMax=3'];

/**
 * Ends ssh when its stdin closes, as it does even if belay is killed. Before the login that means the whole group.
 * After it, ssh has a second to pass on a goodbye, and the group is spared: a shared connection's jump host is in it.
 */
const MINDER = 'read -r _ || { kill -s TERM -- "-$0"; exit; }; read -r _; sleep 1; kill "$0"';

/** Undefined when there is no ssh on PATH. */
export async function findOpenSsh(options: SshOptions): Promise<SshClient | undefined> {
  const target = targetOf(options.destination);
  const config = await configOf(target, options.env);
  if (config === undefined) return undefined;
  const settings = [
    ...ALWAYS,
    ...Object.entries(FOR_A_SHELL).flatMap(([key, value]) =>
      `\n${config}`.includes(`\n${key} `) ? `${key}=${value}` : [],
    ),
    // A master that does not persist would take the person's other sessions with it when this window closes.
    ...(/^controlpersist (?!no)/m.test(config) ? [] : ['ControlMaster=no']),
    ...(options.batch ? await batchJump(config, options.env) : []),
  ];
  const limit = new ConnectLimit(config);
  return async (attempt) => {
    const all = [
      ...settings,
      ...(options.batch ? BATCH : attempt.ask || options.env.SSH_ASKPASS ? [] : ['BatchMode=yes']),
      ...(attempt.again ? limit.settings : []),
      ...(attempt.afterSilence ? ['ControlPath=none'] : []),
    ];
    const args = ['-T', '-x', ...all.map((setting) => `-o${setting}`), ...target, attempt.command];
    const session = await run(args, attempt, options);
    void session.ended.then(() => limit.learn(session.complaints));
    return session;
  };
}

async function run(args: readonly string[], attempt: Attempt, options: SshOptions): Promise<Session> {
  const complaints = new Complaints();
  const prompts = attempt.ask && (await answerPrompts(options, attempt, complaints));
  const env = { ...options.env, ...prompts?.env, ...(options.batch && { SSH_ASKPASS_REQUIRE: 'never', DISPLAY: '' }) };
  // With no terminal of its own, ssh can neither draw on the window nor be stopped by its keys.
  const ssh = spawn('ssh', args, { env, detached: true });
  await once(ssh, 'spawn').catch((error: Error) => {
    throw sshRefusals.refused(options.destination.written, error.message);
  });
  const minder = spawn('/bin/sh', ['-c', MINDER, String(ssh.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  let admitted = false;
  let waiting: NodeJS.Timeout | undefined;
  for (const emitter of [ssh.stdin, minder, minder.stdin]) emitter.on('error', () => {});
  ssh.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaints.add(text);
    clearTimeout(waiting);
    if (!admitted) waiting = setTimeout(() => attempt.tell(complaints.lines.at(-1)), WAITING_MS);
  });
  const release = (): void => {
    clearTimeout(waiting);
    minder.stdin.end();
    ssh.stderr.destroy();
    if (!admitted) {
      // The minder may act only after belay has gone, and ssh would by then have sent an empty password.
      endGroup(ssh);
      ssh.stdout.destroy();
    }
    for (const child of [ssh, minder]) child.unref();
  };
  if (attempt.signal.aborted) release();
  else attempt.signal.addEventListener('abort', release);
  ssh.once('exit', () => admitted && endGroup(minder));

  return {
    input: ssh.stdin,
    output: ssh.stdout,
    complaints,
    admitted(): void {
      admitted = true;
      clearTimeout(waiting);
      prompts?.close();
      complaints.clear();
      attempt.tell(undefined);
      minder.stdin.write('\n');
    },
    ended: exitOf(ssh).then((status) => explain(status, complaints, options.destination.written)),
  };
}

function endGroup({ pid, exitCode }: ChildProcess): void {
  try {
    if (pid && exitCode === null) process.kill(-pid);
  } catch {
    // It has gone already.
  }
}

async function exitOf(ssh: ChildProcess): Promise<number | null> {
  const closed = new Promise((resolve) => ssh.once('close', resolve));
  const status = await new Promise<number | null>((resolve) => ssh.once('exit', resolve));
  await Promise.race([closed, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
  return status;
}

/** ssh has one exit status for every failure of its own, so its words are all that tells them apart. */
export function explain(status: number | null, { lines }: Complaints, machine: string): Refusal {
  const find = (pattern: RegExp): string | undefined => lines.findLast((line) => pattern.test(line));
  if (status === null) return refusals.lost();
  if (status !== SSH_ITSELF_FAILED) return sshRefusals.farFailed(machine, lines.at(-1) ?? `exit status ${status}`);
  if (find(/REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/)) {
    return sshRefusals.hostKeyChanged(machine, find(/^Offending /)?.replace(/.* key in /, ''));
  }
  if (find(/^Host key verification failed/)) return sshRefusals.hostKeyUnknown(machine);
  const refusal = find(
    /Permission denied \(|Too many authentication failures|Bad (configuration option|owner)|no matching/,
  );
  if (refusal) return sshRefusals.refused(machine, refusal);
  // Behind a jump host, the last lines only say that the tunnel closed.
  const cause = find(/^ssh: |open failed: /) ?? lines.at(-1);
  return cause ? sshRefusals.unreachable(machine, cause.replace(/^ssh: /, '')) : refusals.lost();
}
