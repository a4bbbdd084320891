// Runs one seed in which the conversation moves between three engines, amid the usual use and faults (M2).
import { inspect } from 'node:util';
import type { ControlRequest } from '@belay/conversation';
import { Cluster } from './cluster.ts';
import { checkMessages, INVARIANTS } from './invariants.ts';
import { happenInCluster } from './move-events.ts';
import { seedEverything } from './random.ts';
import { removeDuringMove } from './remove-during-move.ts';
import { type Failure, HEALING_MS, settle } from './simulate.ts';
import type { World } from './world.ts';

const EVENTS = 120;
/** Longer than a mover keeps trying, and than a window waits before it follows a record again. */
const FOLLOWING_MS = 180_000;

export async function simulateMoves(seed: number, trace: (line: string) => void): Promise<Failure[]> {
  seedEverything(seed);
  const cluster = new Cluster(seed);
  const [{ random: dice, time, faults }] = cluster.sites;
  const fault = (error: unknown): number => faults.push(error);
  process.on('unhandledRejection', fault);
  const failures: Failure[] = [];
  const describeOwners = (): string => cluster.owners.map(({ name }) => name).join(' and ') || 'nobody';
  const pass = async (ms: number): Promise<void> => {
    await time.pass(ms);
    if (cluster.owners.length > 1) failures[0] ??= { broken: 'owners', detail: `${describeOwners()} both own it` };
  };
  try {
    for (let count = 0; count < EVENTS; count++) {
      trace(`${time.now} ms, owned by ${describeOwners()}: ${happenInCluster(cluster)}`);
      await pass(dice.pick([0, 0, 5, 30, 100, 400, 1_000, 2_500]) ?? 0);
    }
    await heal(cluster, pass);
    trace(`${time.now} ms: healed after ${cluster.finished} whole moves, and owned by ${describeOwners()}`);
    const [owner] = cluster.owners;
    if (!owner) failures.push({ broken: 'owners', detail: 'nobody owns it' });
    else if (failures.length === 0) failures.push(...(await checkOwner(cluster, owner)));
    const detail = owner && failures.length === 0 && (await removeDuringMove(cluster, owner, pass, trace));
    if (detail) failures.push({ broken: 'owners', detail });
  } catch (error) {
    fault(error);
  }
  process.off('unhandledRejection', fault);
  cluster.close();
  return [...failures, ...faults.map((error): Failure => ({ broken: 'faults', detail: inspect(error) }))];
}

/** No mover is run again: windows that follow the records must be enough to finish every move. */
async function heal(cluster: Cluster, pass: (ms: number) => Promise<void>): Promise<void> {
  const { sites } = cluster;
  const [first] = sites;
  for (const { process } of cluster.movers) process.kill();
  for (const _ of ['faults that are scheduled', 'those that they schedule']) {
    for (const disk of sites.flatMap(({ disks }) => disks)) disk.afterCommit = () => {};
    await pass(HEALING_MS);
    for (const site of sites) site.startEngine();
  }
  for (const { network } of sites) network.heal();
  for (const device of first.devices) cluster.openWindow(first, device);
  await pass(FOLLOWING_MS);
}

async function checkOwner(cluster: Cluster, owner: World): Promise<Failure[]> {
  const { conversation, windows } = cluster;
  if (owner.windows.length < windows.length) return [{ broken: 'settles', detail: 'a window has not followed' }];
  if (!(await settle(owner))) return [{ broken: 'settles', detail: inspect(owner.truth(conversation).status) }];
  // A request that is forwarded enters an outbox again.
  const once = (sent: ControlRequest[]): ControlRequest[] =>
    sent.filter(({ id }, index) => sent.findIndex((other) => other.id === id) === index);
  const sent = owner.devices.map((device) => once(device.sentTo(conversation)));
  const found = [
    ['messages', checkMessages(owner.truth(conversation), sent)],
    ...(['replicas', 'tools', 'questions', 'summaries'] as const).map(
      (name) => [name, INVARIANTS[name](owner)] as const,
    ),
  ] as const;
  return found.flatMap(([broken, detail]) => (detail ? [{ broken, detail }] : []));
}
