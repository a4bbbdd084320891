// Starts and ends shares, for any of the owner's windows.
import { newId } from '@belay/conversation';
import { moveRefusals, shareRefusals, subAgentRefusals } from '@belay/wire';
import type { StreamHandler } from '../handler.ts';

const MAX_SHARES = 32;

export const startShare: StreamHandler<'share', 'store' | 'relay' | 'guests' | 'clock' | 'settings'> = (
  { store, relay, guests, clock, settings, caller, stream },
  request,
) => {
  const { id: conversation, parent, moved } = store.getByPrefix(request.conversation);
  if (parent) throw subAgentRefusals.onlyForLooking(parent);
  if (moved) throw moveRefusals.moved(conversation, moved.machine);
  const { uplink, state, environment } = relay;
  if (!uplink) throw shareRefusals.notServing(caller.machine, Boolean(settings(undefined).BELAY_RELAY));
  if (store.shares.list().length >= MAX_SHARES) throw shareRefusals.tooMany(MAX_SHARES);
  const id = newId();
  const { link, code } = uplink.invite({ invitation: id, conversation }, settings(environment).BELAY_PAGE);
  store.shares.add({ id, conversation, code, expires: clock.now() + request.ms });
  guests.recheck();
  stream.send({ type: 'invitation', link, code, down: state?.down });
};

export const endShares: StreamHandler<'unshare', 'store' | 'guests'> = ({ store, guests, stream }, request) => {
  const { name } = request;
  const all = store.shares.list(store.getOwner(request.conversation).id);
  const named = name === undefined ? undefined : store.shares.findByName(name);
  const ending = all.filter(({ id }) => name === undefined || id === named?.id);
  if (ending.length === 0) throw name === undefined ? shareRefusals.notShared() : shareRefusals.noGuest(name);
  const shares = ending.map((share) => guests.describe(share));
  store.shares.end(ending, 'ended');
  guests.recheck();
  stream.send({ type: 'shares', shares });
};
