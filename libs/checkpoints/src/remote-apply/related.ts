// Decides whether a checkout on this device is a clone of the repository that a conversation works in elsewhere.
import { createHash } from 'node:crypto';
import type { Environment } from '@belay/home';
import { MAX_OFFERED_COMMITS, MAX_OFFERED_REMOTES, type OfferOrigin } from '@belay/wire';
import { Git, undefinedOnFailure } from '../git/git.ts';

const LATEST_COMMITS = 200;

type Identity = Pick<OfferOrigin, 'commits' | 'remotes'>;

/** Returns undefined if the checkout has no commit. */
export async function identifyRepository(top: string, settings: Environment): Promise<Identity | undefined> {
  const git = Git.withUserConfig(top, settings);
  const latest = await git.tryRun(['rev-list', `--max-count=${LATEST_COMMITS}`, 'HEAD', '--']);
  if (!latest) return undefined;
  const first = await git.run(['rev-list', '--max-parents=0', 'HEAD', '--']);
  const commits = [...new Set(`${latest}\n${first}`.split('\n'))].slice(0, MAX_OFFERED_COMMITS);
  return { commits, remotes: (await hashRemotes(git)).slice(0, MAX_OFFERED_REMOTES) };
}

/** A folder that has no commit can only be known by its real path. */
export const identifyFolder = (path: string): string => createHash('sha256').update(path).digest('hex');

/** Returns the newest of the other repository's commits that this one has. */
export async function findSharedCommit(git: Git, { commits }: Identity): Promise<string | undefined> {
  const lines = Buffer.from(commits.map((each) => `${each}\n`).join(''));
  const found = await undefinedOnFailure(git.run(['cat-file', '--batch-check'], lines));
  return /^(\w+) commit /m.exec(found ?? '')?.[1];
}

/** Two shallow clones may have no commit in common. */
export const sharesRemote = async (git: Git, { remotes }: Identity): Promise<boolean> =>
  (await hashRemotes(git)).some((hash) => remotes.includes(hash));

/** The ssh and https addresses of one repository get the same hash. */
async function hashRemotes(git: Git): Promise<string[]> {
  const lines = await git.tryRun(['config', '--get-regexp', '^remote\\..*\\.url$']);
  return (lines?.split('\n') ?? []).map((line) => {
    const address = line.replace(/^\S+ (\w+:\/\/)?([^/]*@)?/, '').replace(/(\.git)?\/*$/, '');
    return createHash('sha256')
      .update(address.replace(/:(\d+\/)?/, '/').toLowerCase())
      .digest('hex');
  });
}
