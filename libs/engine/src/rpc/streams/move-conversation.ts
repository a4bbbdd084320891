// Handles the requests that move a conversation (M2).
import { refusals } from '@belay/wire';

export function refuseMove(): never {
  throw refusals.unsupported();
}
