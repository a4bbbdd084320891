// Connects a device's forwarded connections to one port of this machine's loopback.
import type { StreamHandler } from '../handler.ts';
import { permit } from './run-command.ts';

export const forwardPort: StreamHandler<'forward', 'guard' | 'home'> = async (context, { port, host, dir }) => {
  const { guard, caller, stream } = context;
  const [{ dialLoopback, Multiplexer }] = await Promise.all([import('@belay/network/forward'), caller.confirmed]);
  // An ssh login has a shell on this machine, so there is nothing that the policy could withhold from it.
  if (caller.role.isPaired) {
    const call = { command: 'forward', options: [], operands: [String(port)] };
    guard.after(await permit(context, call, caller.resolveWorkspace(dir)), 'ok');
  }
  stream.send({ type: 'forwarding' });
  await new Multiplexer(stream, { dial: () => dialLoopback(port, host) }).run();
};
