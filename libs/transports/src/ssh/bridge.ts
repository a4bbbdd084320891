// The far end of an ssh connection: it joins this process's stdin and stdout to the engine's socket.
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { userInfo } from 'node:os';
import { finished } from 'node:stream/promises';
import { diskRefusal, type Home } from '@belay/home';
import { refusals } from '@belay/wire';
import { lengthOf } from '../framed.ts';
import { connectToEngine, stopMark } from '../local/dial.ts';
import { type Introduction, sshSocket } from '../local/ssh-door.ts';
import { type Call, decodeCall } from './call.ts';

export { tidyCopies } from './copies.ts';

/** An engine that is on its way in or out takes a few seconds at most. */
const ENGINE_MS = 20_000;

export interface BridgeOptions {
  readonly home: Home;
  /** Runs first: the chance to replace an older engine without costing the caller a second login. */
  prepare(): Promise<void>;
  start(): Promise<void>;
}

/** Resolves when either side has hung up. `word` is what the bootstrap was given. */
export async function bridge(word: string, options: BridgeOptions): Promise<void> {
  const call = decodeCall(word);
  if (!call) throw refusals.badRequest();
  const say = (line: string): boolean => process.stdout.write(`\n${call.marker} ${line}\n`);
  let engine: Socket;
  try {
    engine = await reach(call, options);
  } catch (error) {
    const { code, message, final } = diskRefusal(options.home.root, error);
    say(`refused ${JSON.stringify({ code, message, final })}`);
    return;
  }
  const introduction: Introduction = { account: account(), caller: call.caller, environment: process.env };
  engine.write(`${JSON.stringify(introduction)}\n`);
  if (call.first) {
    const frame = Buffer.from(call.first, 'base64');
    engine.write(Buffer.concat([lengthOf(frame), frame]));
  }
  say('ready');
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => engine.destroy());
  process.stdin.pipe(engine).pipe(process.stdout, { end: false });
  // Whatever broke, the window sees the connection end, and redials.
  await finished(engine).catch(() => {});
  process.stdin.destroy();
}

async function reach({ again }: Call, { home, prepare, start }: BridgeOptions): Promise<Socket> {
  const startUnlessStopped = (): Promise<void> => {
    if (again && existsSync(stopMark(home))) throw refusals.engineStopped();
    return start();
  };
  if (!again) await prepare();
  const deadline = AbortSignal.timeout(ENGINE_MS);
  return connectToEngine(home, sshSocket(home), startUnlessStopped, deadline).catch((error) => {
    throw deadline.aborted ? refusals.engineDidNotStart(home.engineLog) : error;
  });
}

/** sshd sets these, and the system's list of users may not have an account that came from a directory. */
const account = (): string => process.env.LOGNAME || process.env.USER || userInfo().username;
