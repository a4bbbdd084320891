// The end of a simulation with moves: `belay rm` at the source, at some moment of one last move (M2).
import { connectForMove, type MoveProgress, reach } from '@belay/client/move';
import { removeConversation } from '@belay/client/remove-conversation';
import { Refusal } from '@belay/wire';
import type { Cluster } from './cluster.ts';
import type { Device } from './device.ts';
import { Process } from './time.ts';
import type { World } from './world.ts';

const STAGES: readonly MoveProgress['stage'][] = ['copying', 'staging', 'starting'];
/** Longer than a mover keeps trying. */
const SETTLING_MS = 180_000;

/** A removed owner must not come back at the target, and the removal of a copy must not lose the conversation. */
export async function removeDuringMove(
  cluster: Cluster,
  source: World,
  pass: (ms: number) => Promise<void>,
  trace: (line: string) => void,
): Promise<string | undefined> {
  const { conversation, sites } = cluster;
  const [{ random: dice, time, devices, faults }] = sites;
  const device = dice.pick(devices) as Device;
  const clock = new Process(time, device.skew);
  const end = { engine: connectForMove(source.dialOptions(device, clock)), machine: source.name };
  const remove = async (): Promise<unknown> =>
    removeConversation(await reach(end, clock), conversation, {
      force: false,
      shouldRemoveWorktree: async () => false,
    });
  let last = source.store.find(conversation);
  source.disk.afterCommit = () => {
    last = source.store.find(conversation) ?? last;
  };
  let stage = dice.pick(STAGES);
  for (const { process } of cluster.windows) process.kill();
  cluster.isRemoving = true;
  cluster.startMover(source, dice.pick(sites.filter((site) => site !== source)) as World, device, (progress) => {
    if (progress.stage !== stage) return;
    stage = undefined;
    time.after(dice.pick([0, 0, 10, 50, 200]) ?? 0, () => {
      remove().catch(
        (error: unknown) => (error instanceof Refusal && error.code === 'move-unfinished') || faults.push(error),
      );
    });
  });
  await pass(SETTLING_MS);
  clock.kill();
  const removed = source.store.find(conversation) ? 'nothing' : last?.moved ? 'the copy' : 'the owner';
  const outcome = `rm removed ${removed}, and ${cluster.owners.length} engines own it`;
  trace(`${time.now} ms: ${outcome}`);
  return cluster.owners.length === (removed === 'the owner' ? 0 : 1) ? undefined : outcome;
}
