// Dispatches the request that opens a stream to its handler. An error ends only that stream or its connection.
import { guestRefusals, messageOf, Refusal, refusals, requests, type Stream } from '@belay/wire';
import { dispatchControls } from './dispatch-controls.ts';
import type { Services, StreamContext } from './handler.ts';
import type { PeerConnection } from './peer-connection.ts';
import { authorizeStream } from './request-table.ts';

/** Any other refusal could name a path on this machine, so a guest is not told it. */
const GUEST_CODES = ['guest', 'share-over', 'garbled', 'unsupported', 'restarting', 'version'];

export async function dispatchStream(services: Services, caller: PeerConnection, stream: Stream): Promise<void> {
  const { lifecycle, log } = services;
  const context: StreamContext<keyof Services> = {
    ...services,
    caller,
    stream,
    dispatchControls: (...args) => dispatchControls(caller, ...args),
  };
  try {
    const request = await stream.next(requests);
    if (!request) return;
    const isHello = request !== 'unknown' && request.type === 'hello';
    if (isHello === caller.greeted) throw refusals.garbled('a hello out of place');
    if (request === 'unknown') throw refusals.unsupported();
    const handle = authorizeStream(request, caller.peer);
    if (lifecycle.isExiting) throw lifecycle.shutdownReason(caller);
    await handle(context, request);
    stream.end();
  } catch (error) {
    if (!(error instanceof Refusal)) log(error);
    const cause = error instanceof Refusal ? error : refusals.internal(messageOf(error));
    const isHidden = caller.peer.via === 'guest' && !GUEST_CODES.includes(cause.code);
    const refusal = isHidden ? guestRefusals.unavailable() : cause;
    if (refusal.code === 'garbled' || !caller.greeted) caller.connection.close(refusal);
    else stream.end(refusal);
  }
}
