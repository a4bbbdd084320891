// The interfaces between the engine's relay socket and the handler of each device that connects through the relay.
import type { Bytes, Refusal } from '@belay/wire';

/** Sends to one device. Both methods do nothing once that device has disconnected. */
export interface ReplyChannel {
  send(bytes: Bytes): void;
  close(): void;
}

export interface DeviceHandler {
  receive(bytes: Bytes): void;
  /** Called when the device or the engine's relay socket disconnects, but not after `ReplyChannel.close`. */
  disconnected(why: Refusal): void;
}
