// Dispatches the request that opens a stream to its handler. An error ends only that stream or its connection.
import { type Cancel, guestRefusals, messageOf, Refusal, refusals, requests, type Stream } from '@belay/wire';
import { dispatchControls } from './dispatch-controls.ts';
import type { Services, StreamContext } from './handler.ts';
import type { PeerConnection } from './peer-connection.ts';
import { authorizeStream, reservedBytes } from './request-table.ts';

/** Any other refusal could name a path on this machine, so a guest is not told it. */
const GUEST_CODES = ['guest', 'share-over', 'garbled', 'unsupported', 'restarting', 'version', 'memory-limit'];

export async function dispatchStream(services: Services, caller: PeerConnection, stream: Stream): Promise<void> {
  const { lifecycle, log } = services;
  const context: StreamContext<keyof Services> = {
    ...services,
    caller,
    stream,
    dispatchControls: (...args) => dispatchControls(caller, ...args),
  };
  let release: Cancel | undefined;
  try {
    const request = await stream.next(requests);
    if (!request) return stream.end();
    const isHello = request !== 'unknown' && request.type === 'hello';
    if (isHello === caller.greeted) throw refusals.garbled('a hello out of place');
    if (request === 'unknown') throw refusals.unsupported();
    const handle = authorizeStream(request, caller.peer);
    if (lifecycle.isExiting) throw lifecycle.shutdownReason(caller);
    // This is held until the handler returns, because ending a stream does not stop its work at once.
    release = caller.memory.reserve(reservedBytes(request));
    await handle(context, request);
    stream.end();
  } catch (error) {
    if (!(error instanceof Refusal)) log(error);
    const cause = error instanceof Refusal ? error : refusals.internal(messageOf(error));
    const isHidden = caller.peer.via === 'guest' && !GUEST_CODES.includes(cause.code);
    const refusal = isHidden ? guestRefusals.unavailable() : cause;
    if (refusal.code === 'garbled' || !caller.greeted) caller.connection.close(refusal);
    else stream.end(refusal);
  } finally {
    release?.();
    stream.discardUnread();
  }
}
