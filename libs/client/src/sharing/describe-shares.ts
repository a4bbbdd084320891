// What an owner is told about shares, in a window and in a shell.
import { type EngineMessage, isLoopback, MAX_SHARE_MS, type ShareSummary, shareRefusals } from '@belay/wire';
import { sanitizeLine } from '../text/sanitize.ts';
import { DAY, formatDuration, MINUTE, parseSpan, SECOND } from '../text/time.ts';

export const SHARE_WARNING =
  'A guest reads the whole transcript: every message, command, output and diff, from its start, and what a fork took over from an earlier conversation. A guest can do nothing else.';

const STATES: Readonly<Record<string, string>> = {
  invited: 'has not used the link yet',
  locked: 'locked by three wrong codes',
  away: 'not watching now',
};

/** Returns milliseconds. */
export function parseShareSpan(typed: string | undefined): number {
  const ms = typed === undefined ? DAY : Math.round(parseSpan(typed.trim()) ?? 0);
  if (ms < SECOND || ms > MAX_SHARE_MS) throw shareRefusals.badSpan(typed ?? '');
  return ms;
}

/** The sentences that follow an invitation's link and code. */
export function describeInvitation({ link, down }: EngineMessage<'invitation'>, ms: number): string[] {
  const { protocol, hostname } = new URL(link);
  const isLocal = isLoopback(hostname);
  return [
    `They let one guest read the whole transcript, and expire in ${formatDuration(ms)}. The guest opens the link in a browser, or passes it to belay watch.`,
    isLocal && 'The relay is on loopback, so the link works only on that machine.',
    !isLocal && protocol !== 'https:' && 'A browser needs the relay behind HTTPS.',
    down && `The link will work once the relay is reached again. ${down}`,
  ].flatMap((sentence) => sentence || []);
}

export const describeShareState = ({ state }: ShareSummary): string => STATES[state] ?? state;

/** Rounds up, so that a day's share does not begin at 23h 59m. */
export function formatTimeLeft(expires: number, now: number): string {
  const left = Math.max(0, expires - now);
  return formatDuration(left < MINUTE ? left : Math.ceil(left / MINUTE) * MINUTE);
}

const listNames = (shares: readonly ShareSummary[]): string => shares.map(({ name }) => sanitizeLine(name)).join(', ');

export function describeEnded(shares: readonly ShareSummary[]): string {
  const isUnused = shares.every(({ state }) => state === 'invited' || state === 'locked');
  return isUnused ? 'Ended the share. Nobody had used its link.' : `Ended the share for ${listNames(shares)}.`;
}

/** For the status line. */
export function summarizeShares(shares: readonly ShareSummary[]): string {
  const watching = shares.filter(({ state }) => state === 'watching');
  if (watching.length > 2) return `${watching.length} guests watching`;
  if (watching.length > 0) return `${listNames(watching)} watching`;
  return shares.some(({ state }) => state !== 'locked') ? 'shared' : '';
}
