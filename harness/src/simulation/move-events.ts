// The random events of a simulation with moves. Most are the usual ones, at one of the engines.
import type { MoveProgress } from '@belay/client/move';
import type { Cluster, Mover } from './cluster.ts';
import type { Device } from './device.ts';
import { crash, happen } from './events.ts';
import type { World } from './world.ts';

const MAX_WINDOWS = 4;
const MAX_MOVERS = 2;
/** These would open the folder's latest conversation, and so start another at an engine that has none. */
const LEFT_OUT = ['open', 'newGeneration'];

/** The same faults happen at any time too, but would seldom hit the few moments in which a move is fragile. */
const FAULTS: readonly ((mover: Mover, device: Device) => void)[] = [
  ({ process }) => process.kill(),
  ({ cancel }) => cancel.abort(),
  ({ source }) => crash(source),
  ({ target }) => crash(target),
  ({ source }) => crashAfterCommit(source),
  ({ target }) => crashAfterCommit(target),
  ({ source }, device) => unplug(source, device),
  ({ target }, device) => unplug(target, device),
];

function crashAfterCommit(site: World): void {
  site.disk.afterCommit = () => {
    site.disk.afterCommit = () => {};
    crash(site);
  };
}

function unplug({ network, time, random }: World, { name }: Device): void {
  network.unplug(name);
  time.after(random.between(0, 30_000), () => network.plug(name));
}

function startMove(cluster: Cluster, device: Device): string {
  const [{ random: dice, time }] = cluster.sites;
  const source = (dice.chance(0.8) ? cluster.owners[0] : undefined) ?? dice.pick(cluster.holders);
  const target = dice.pick(cluster.sites.filter((site) => site !== source));
  if (!source || !target || cluster.movers.length >= MAX_MOVERS) return 'no move';
  let stage = dice.pick<MoveProgress['stage'] | undefined>([
    undefined,
    undefined,
    'copying',
    'staging',
    'staging',
    'starting',
  ]);
  cluster.startMover(source, target, device, (progress, mover) => {
    if (progress.stage !== stage) return;
    stage = undefined;
    time.after(dice.pick([0, 10, 50, 200]) ?? 0, () => {
      dice.pick(FAULTS)?.(mover, device);
      if (dice.chance(0.2)) expireStaged(cluster, target);
    });
  });
  return `move from ${source.name} to ${target.name} on ${device.name}`;
}

function expireStaged({ conversation }: Cluster, { engineProcess, disk, store }: World): void {
  if (!engineProcess.alive || disk.full) return;
  for (const move of store.moves.listStaged(conversation, 0)) store.moves.dropStaged(move);
}

/** Runs one random event, and returns a description of it for the trace. */
export function happenInCluster(cluster: Cluster): string {
  const [first] = cluster.sites;
  const { random: dice, devices } = first;
  const device = dice.pick(devices) as Device;
  if (dice.chance(0.12)) return startMove(cluster, device);
  if (cluster.windows.length < MAX_WINDOWS && dice.chance(0.2)) {
    const site = dice.pick(cluster.holders) ?? first;
    cluster.openWindow(site, device);
    return `open at ${site.name} on ${device.name}`;
  }
  const watched = cluster.sites.filter(({ windows }) => windows.length > 0);
  const site = dice.pick(dice.chance(0.8) ? watched : cluster.sites) ?? first;
  return `${site.name}: ${happen(site, LEFT_OUT)}`;
}
