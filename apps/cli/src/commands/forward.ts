// `belay forward`: opens a port of another machine's loopback on this one's, until it is interrupted.
import { connect, KEEP_CONNECTED } from '@belay/client';
import { PortForward } from '@belay/files/port-forward';
import { final, refusals } from '@belay/wire';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { print, remark } from '../output.ts';

/** A browser tries many connections at once, and one remark is enough for them all. */
const REMARK_GAP_MS = 10_000;

export async function forward(
  context: Context,
  { local, port }: { readonly local?: number; readonly port: number },
  flags: DestinationFlags,
): Promise<number> {
  if (flags.host === undefined && flags.at === undefined) {
    throw final('usage', 'Name the machine that has the port, with --host or --at.');
  }
  const destination = await resolveDestination(context, flags);
  const { clock, dir, machineName: machine = '' } = destination;
  const { connection: engine } = await connect(destination);
  const ended = Promise.withResolvers<number>();
  ended.promise.catch(() => {});
  let isDown = false;
  let refusedAt = Number.NEGATIVE_INFINITY;
  engine.setListener({
    ...KEEP_CONNECTED,
    changed: () => {
      const { state } = engine;
      if (state.state === 'ended') return ended.reject(state.why ?? refusals.closed());
      if (isDown === (state.state === 'reconnecting')) return;
      isDown = !isDown;
      remark(isDown ? `Reconnecting to ${machine}. The port stays open here.` : `Connected to ${machine} again.`);
    },
  });
  const refused = (): void => {
    if (clock.now() - refusedAt < REMARK_GAP_MS) return;
    refusedAt = clock.now();
    remark(`Nothing listens on port ${port} of ${machine}, so a connection was reset.`);
  };
  const forwarded = new PortForward({ engine, clock, machine, port, dir, refused, failed: ended.reject });
  try {
    await forwarded.confirm();
    const listening = await forwarded.listen({ ports: [local ?? port], isExact: local !== undefined });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => ended.resolve(0));
    const cause = listening === (local ?? port) ? '' : `, because ${port} is taken here`;
    print(`Port ${port} of ${machine} is now http://localhost:${listening}${cause}. Ctrl-C closes it.`);
    return await ended.promise;
  } finally {
    forwarded.close();
    engine.close();
  }
}
