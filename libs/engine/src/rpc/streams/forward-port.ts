// Connects a device's forwarded connections to one port of this machine's loopback.
import type { Socket } from 'node:net';
import type { StreamHandler } from '../handler.ts';
import { permit } from './run-command.ts';

/** One read from a socket, which waits for the device's credit. */
const SOCKET_BYTES = 64 * 1024;

export const forwardPort: StreamHandler<'forward', 'guard' | 'home'> = async (context, { port, host, dir }) => {
  const { guard, caller, stream } = context;
  const [{ dialLoopback, Multiplexer }] = await Promise.all([import('@belay/network/forward'), caller.confirmed]);
  // An ssh login has a shell on this machine, so there is nothing that the policy could withhold from it.
  if (caller.role.isPaired) {
    const call = { command: 'forward', options: [], operands: [String(port)] };
    guard.after(await permit(context, call, caller.resolveWorkspace(dir)), 'ok');
  }
  stream.send({ type: 'forwarding' });
  const dial = async (): Promise<Socket> => {
    const release = caller.memory.reserve(SOCKET_BYTES);
    try {
      return (await dialLoopback(port, host)).once('close', release);
    } catch (error) {
      release();
      throw error;
    }
  };
  await new Multiplexer(stream, { dial, buffered: (change) => caller.countBuffered(change) }).run();
};
