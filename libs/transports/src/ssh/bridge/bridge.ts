// The bridge, which runs on the remote machine and connects ssh's stdin and stdout to the engine's socket.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { userInfo } from 'node:os';
import type { Writable } from 'node:stream';
import { diskRefusal, type Home } from '@belay/home';
import { refusals } from '@belay/wire';
import { encodeFrameLength } from '../../framed-pipe.ts';
import { findEngine, signalEngine } from '../../local/engine-process.ts';
import { type BridgeHello, sshSocketPath } from '../../local/ssh-acceptor.ts';
import { stopMarkerPath } from '../../local/stop-marker.ts';
import { connectToEngine } from '../../local/transport.ts';
import { encodeRefusal } from '../../refusal-json.ts';
import { type BridgeArgument, decodeBridgeArgument } from './argument.ts';

export { removeOldBuilds } from './old-builds.ts';

/** An engine takes a few seconds at most to start up or shut down. */
const ENGINE_TIMEOUT_MS = 20_000;

/**
 * Copies in both directions until either side closes, using a tenth of the memory of a JavaScript runtime. The engine's
 * socket is passed as stderr, because only the first three descriptors are put in blocking mode.
 */
const COPY_SCRIPT = 'cat <&2 2>/dev/null & exec >&2 2>/dev/null; cat; kill $!';

interface BridgeOptions {
  readonly home: Home;
  /** Runs before connecting, so that an older engine can be replaced without a second ssh login. */
  prepare(): Promise<void>;
  start(): Promise<void>;
}

/** Resolves once the streams are connected. The connection outlives this process. */
export async function bridge(encoded: string, options: BridgeOptions): Promise<void> {
  const argument = decodeBridgeArgument(encoded);
  if (!argument) throw refusals.badRequest();
  const say = (line: string): Promise<void> => write(process.stdout, `\n${argument.marker} ${line}\n`);
  let engine: Socket;
  try {
    engine = await openEngineSocket(argument, options);
  } catch (error) {
    return say(`refused ${encodeRefusal(diskRefusal(options.home.root, error))}`);
  }
  const hello: BridgeHello = { account: accountName(), caller: argument.caller, environment: process.env };
  const first = Buffer.from(argument.first ?? '', 'base64');
  const inlineFrame = first.length > 0 ? [encodeFrameLength(first), first] : [];
  // If the socket breaks, the window sees its connection end and reconnects.
  engine.on('error', () => {});
  await write(engine, Buffer.concat([Buffer.from(`${JSON.stringify(hello)}\n`), ...inlineFrame]));
  await say('ready');
  if (engine.destroyed) return;
  const copier = spawn('/bin/sh', ['-c', COPY_SCRIPT], { stdio: ['inherit', 'inherit', engine] });
  await once(copier, 'spawn');
  copier.unref();
  engine.destroy();
  // As with a local window, a new command resumes a suspended engine. This comes last so that it delays no connection.
  const found = argument.again ? undefined : await findEngine(options.home);
  if (found?.suspended) await signalEngine(options.home, found.pid, 'SIGCONT');
}

const write = (stream: Writable, data: string | Buffer): Promise<void> =>
  new Promise((resolve) => stream.write(data, () => resolve()));

async function openEngineSocket({ again }: BridgeArgument, { home, prepare, start }: BridgeOptions): Promise<Socket> {
  const startUnlessStopped = (): Promise<void> => {
    if (again && existsSync(stopMarkerPath(home))) throw refusals.engineStopped();
    return start();
  };
  if (!again) await prepare();
  const deadline = AbortSignal.timeout(ENGINE_TIMEOUT_MS);
  return connectToEngine(home, sshSocketPath(home), startUnlessStopped, deadline).catch((error) => {
    throw deadline.aborted ? refusals.engineDidNotStart(home.engineLog) : error;
  });
}

/** sshd sets these variables. They come first because the system's user list may lack an LDAP or similar account. */
const accountName = (): string => process.env.LOGNAME || process.env.USER || userInfo().username;
