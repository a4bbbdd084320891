// The catalogue's entries for reaching a machine by name.
import { final, type Refusal } from './refusal.ts';

export const relayRefusals = {
  noRelay: (): Refusal =>
    final('no-relay', 'No relay is set: put its address in BELAY_RELAY, or run one with `belay relay`.'),
};
