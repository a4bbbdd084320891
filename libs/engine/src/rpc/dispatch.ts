// Dispatches the request that opens a stream to its handler. An error ends only that stream or its connection.
import { messageOf, Refusal, type Request, refusals, requests, type Stream } from '@belay/wire';
import { dispatchControls } from './dispatch-controls.ts';
import type { Services, StreamContext } from './handler.ts';
import type { PeerConnection } from './peer-connection.ts';
import { authorize, REQUESTS, type StreamRow } from './request-table.ts';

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
    const row = REQUESTS.streams[request.type] as StreamRow<Request['type']>;
    authorize(row, caller.peer);
    if (lifecycle.isExiting) throw lifecycle.shutdownReason(caller);
    await row.handle(context, request);
    stream.end();
  } catch (error) {
    if (!(error instanceof Refusal)) log(error);
    const refusal = error instanceof Refusal ? error : refusals.internal(messageOf(error));
    if (refusal.code === 'garbled' || !caller.greeted) caller.connection.close(refusal);
    else stream.end(refusal);
  }
}
