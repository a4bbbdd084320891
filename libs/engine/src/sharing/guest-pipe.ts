// Limits what a guest's connection can make the engine hold in memory, in either direction.
import { decodeFrame, guestRefusals, type OpenPipe, type Refusal } from '@belay/wire';

const MAX_FRAME_BYTES = 1024;
/** Flow control trusts the reader's credit, so only the socket itself shows that a guest takes more than it reads. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

interface GuestPipeOptions {
  /** The bytes that wait to be sent to the relay. */
  backlog(): number;
  refuse(why: Refusal): void;
}

/** A guest writes nothing, so each of its streams is one small request. No unread message can then pile up. */
export function limitGuestPipe(open: OpenPipe, { backlog, refuse }: GuestPipeOptions): OpenPipe {
  let lastStream = 0;
  const isAllowed = (bytes: Uint8Array): boolean => {
    const { kind, stream } = decodeFrame(bytes);
    const isNew = stream > lastStream;
    lastStream = Math.max(lastStream, stream);
    return bytes.length <= MAX_FRAME_BYTES && kind !== 'more' && (kind !== 'last' || isNew);
  };
  return (listener) =>
    open({
      ...listener,
      frame: (bytes) => {
        if (!isAllowed(bytes)) refuse(guestRefusals.readOnly());
        else if (backlog() > MAX_BACKLOG_BYTES) refuse(guestRefusals.unavailable());
        else listener.frame(bytes);
      },
    });
}
