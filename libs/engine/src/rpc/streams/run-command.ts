// Runs one of belay's own commands for a user on another machine, as a process of its own.
import { newId } from '@belay/conversation';
import { type Outcome, rootsOf } from '@belay/guard';
import { addRuntimeVariables, causeOf } from '@belay/home';
import {
  commandInputMessages,
  type EngineMessage,
  machineRefusals,
  REMOTE_COMMANDS,
  REMOTE_USER_OPTION,
  type RemoteCall,
  type RemoteCommand,
  refusals,
  type Stream,
} from '@belay/wire';
import { type Command, type Subprocess, startProcess, Watcher } from '@belay/workspace/processes';
import type { StreamContext, StreamHandler } from '../handler.ts';

export const runCommand: StreamHandler<'run', 'ownCommand' | 'guard' | 'home' | 'settings'> = async (context, call) => {
  const { ownCommand, guard, home, caller, stream } = context;
  const command = REMOTE_COMMANDS.get(call.command);
  if (!ownCommand || !command) throw refusals.unsupported();
  const unknown = call.options.map((each) => each.replace(/=.*/s, '=')).find((name) => !command.options.includes(name));
  if (unknown !== undefined) throw machineRefusals.unknownOption(call.command, unknown, caller.machine);
  await caller.confirmed;
  const cwd = caller.resolveWorkspace(call.dir);
  const options = [`${REMOTE_USER_OPTION}=${call.columns ?? 0}`, ...call.options];
  const [program = '', ...args] = [...ownCommand, ...toWords({ ...call, options })];
  const env = addRuntimeVariables({
    // The command reads config.toml itself. If it were given those values, it would take them for the environment's.
    ...(caller.origin.environment ?? process.env),
    BELAY_HOME: home.root,
  });
  // An ssh login has a shell on this machine, so there is nothing that the policy could withhold from it.
  const receipt = caller.role.isPaired && !command.onlyReports(call) ? await permit(context, call, cwd) : undefined;
  let status: number | undefined;
  try {
    if (stream.open) status = await run({ program, args, cwd, env }, command, stream);
  } finally {
    if (receipt) guard.after(receipt, toOutcome(status));
  }
  if (status === undefined) throw machineRefusals.commandKilled(call.command, caller.machine);
  stream.send({ type: 'exit', status });
};

/** The words are in the order that a user types them where possible, since a policy's patterns are written for that. */
function toWords({ command, options, operands }: RemoteCall): string[] {
  const needsSeparator = operands.some((operand) => operand.startsWith('-'));
  return [...command.split(' '), ...(needsSeparator ? [...options, '--', ...operands] : [...operands, ...options])];
}

const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * Has the guard judge the command as if the user had typed it after `!` in a window, which is how a paired device could
 * otherwise run it. Returns the id of the call, which must be given its outcome.
 */
export async function permit(
  context: StreamContext<'guard' | 'home'>,
  call: RemoteCall,
  workspace: string,
): Promise<string> {
  const { guard, home, caller } = context;
  const id = `remote_${newId()}`;
  const command = ['belay', ...toWords(call)].map(quote).join(' ');
  const ruling = await guard.before({
    id,
    source: 'remote',
    tool: 'bash',
    args: { command },
    action: { kind: 'run', command },
    roots: rootsOf(home, workspace),
    own: true,
  });
  if (ruling.decision !== 'allow') throw machineRefusals.deniedByPolicy(ruling.sentence, caller.machine);
  guard.answer(id, { choice: 'allow', device: caller.device });
  return id;
}

const toOutcome = (status: number | undefined): Outcome =>
  status === undefined ? 'stopped' : status === 0 ? 'ok' : 'failed';

/** Resolves with undefined if the process was killed, as it is when the stream ends first. */
async function run(
  command: Command,
  { takesFile }: RemoteCommand,
  stream: Stream<EngineMessage>,
): Promise<number | undefined> {
  const child = await start(command);
  const watcher = new Watcher({ leader: child.pid, secondsBeforeTerm: 0, secondsBeforeKill: 2 });
  const exited = new Promise<number | null>((resolve) => child.once('close', resolve));
  if (!takesFile) child.stdin.end();
  // The input is left open if the stream is cut off, so that the command cannot take part of a file for all of it.
  const stop = (): Promise<void> => watcher.end();
  forwardInput(stream, child).then(stop, stop);
  await Promise.all([forwardOutput(child, 'stdout', stream), forwardOutput(child, 'stderr', stream)]);
  const status = await exited;
  watcher.release();
  return status ?? undefined;
}

async function start(command: Command): Promise<Subprocess & { readonly pid: number }> {
  try {
    const child = startProcess(command, { detached: true });
    await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject));
    return child as Subprocess & { readonly pid: number };
  } catch (error) {
    throw machineRefusals.commandNotStarted(causeOf(error));
  }
}

/** Settles when the stream has ended. */
async function forwardInput(stream: Stream<EngineMessage>, { stdin }: Subprocess): Promise<void> {
  for await (const message of stream.read(commandInputMessages)) {
    if (!stdin.writable) continue;
    if (message.type === 'input-end') stdin.end();
    else await new Promise((written) => stdin.write(message.data, written));
  }
}

async function forwardOutput(
  child: Subprocess,
  type: 'stdout' | 'stderr',
  stream: Stream<EngineMessage>,
): Promise<void> {
  for await (const data of child[type]) {
    stream.send({ type, data });
    await stream.drained();
  }
}
