// Lists the contenders that have a terminal interface.
import { belay, TRANSPORTS } from './belay.ts';
import { codex, codexRemote } from './codex.ts';
import type { Contender } from './contender.ts';
import { opencode } from './opencode.ts';
import { pi, piOverMosh, piOverSsh } from './pi.ts';

export const BELAY_CONTENDERS: readonly Contender[] = TRANSPORTS.flatMap((transport) => belay(transport));
export const PEERS: readonly Contender[] = [codex, codexRemote, opencode, pi, piOverSsh, piOverMosh];
export const REMOTE_PEERS: readonly Contender[] = PEERS.filter(({ isRemote: remote }) => remote);
