// Checks that a conversation could arrive here and go on, and says where it would land.
import { statfsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { workspaceDescriptionSchema } from '@belay/checkpoints/transfer';
import { expandHome } from '@belay/home';
import { MOVE_FORMAT, moveRefusals, type Request } from '@belay/wire';
import { assertReplaceable, findEnvironment, type Landing, loadTransfers, type MoveContext } from './context.ts';
import { checked } from './part-formats.ts';
import { chooseRunner, describeRunner, isSameRunner, limitMode } from './runner.ts';

/** What is received is kept until it has been unpacked, and the database writes it to its log as well. */
const COPIES = 3;

export async function planTarget(context: MoveContext, request: Request<'move-plan'>): Promise<void> {
  const { store, home, userHome, relay, caller, stream } = context;
  const { conversation, format, needs, dir } = request;
  if (request.source === store.id) throw moveRefusals.sameEngine(caller.machine);
  if (format > MOVE_FORMAT) throw moveRefusals.tooOld(caller.machine);
  if (format < MOVE_FORMAT) throw moveRefusals.sourceTooOld();
  assertReplaceable(context, conversation);
  const environment = findEnvironment(context, request);
  const settings = context.settings(environment);
  const { mode: wantedMode, ...wanted } = needs;
  const runner = await chooseRunner(context, wanted, environment);
  const described = checked('description of the workspace', () => workspaceDescriptionSchema.parse(request.files));
  const plan = await (await loadTransfers(context)).plan({
    workspace: described,
    folder: dir === undefined ? undefined : resolve(caller.origin.folder, expandHome(dir, userHome)),
    known: [...new Set(store.list().map(({ workspace }) => workspace))],
    settings,
  });
  const { history, uncommitted } = described.bytes;
  // A clone lacks only the unpushed commits, whose size is not known before they are packed.
  const packed = uncommitted + (plan.clone ? 0 : history);
  const [needed, { bavail, bsize }] = [COPIES * request.bytes + packed, statfsSync(home.root)];
  if (bavail * bsize < needed) throw moveRefusals.noRoom(caller.machine, needed, bavail * bsize);
  const mode = limitMode(wantedMode, settings);
  const instead = wanted.agent || wanted.model ? `, because ${describeRunner(wanted)} does not work there` : '';
  const changes = [
    plan.clone && `It gets a new worktree of ${plan.clone}${plan.branch ? `, on the branch ${plan.branch}` : ''}.`,
    ...plan.notes,
    !isSameRunner(wanted, runner) && `It goes on with ${describeRunner(runner)}${instead}.`,
    runner.agent && `${runner.agent} starts a new session there, from a recap of the conversation.`,
    !runner.agent && wantedMode && wantedMode !== mode && `Its mode changes from ${wantedMode} to ${mode}.`,
  ].filter((change) => typeof change === 'string');
  const serving = relay.state;
  const routes = serving ? [{ via: 'relay', address: serving.name, relay: serving.relay } as const] : [];
  const landing: Landing = { plan, protectedFiles: described.protectedFiles, wanted, runner };
  const workspace = join(plan.path, described.subfolder);
  stream.send({ type: 'move-target', workspace, bytes: request.bytes + packed, landing, changes, routes });
}
