// Packs the workspace of a paused conversation, as the last of its parts.
import { existsSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PackManifest } from '@belay/checkpoints/transfer';
import { type Home, makeFolder } from '@belay/home';
import { moveRefusals } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import { type Landing, loadTransfers, type MoveContext } from './context.ts';
import { type OutgoingPart, type PartLister, toJsonPart } from './list-parts.ts';

const findPackFolder = (home: Home, id: string): string => join(home.conversation(id), 'move');

export const removePack = (home: Home, id: string): Promise<void> =>
  rm(findPackFolder(home, id), { recursive: true, force: true });

export async function* packWorkspace(
  context: MoveContext,
  { store: { id, workspace }, environment }: Conversation,
  { plan, protectedFiles }: Landing,
  lister: PartLister,
  signal: AbortSignal,
): AsyncGenerator<OutgoingPart> {
  const folder = makeFolder(findPackFolder(context.home, id));
  const settings = context.settings(environment);
  const scope = { conversation: id, workspace, folder: context.home.conversation(id), settings: () => settings };
  const made = await (await loadTransfers(context)).pack({ ...scope, plan, file: join(folder, 'new'), signal });
  const unseen = made.workspace.protectedFiles.filter((path) => !protectedFiles.includes(path));
  if (unseen.length > 0) throw moveRefusals.protectedChanged(unseen);
  if (made.bytes === 0) return yield toJsonPart('manifest', id, made);
  yield toJsonPart('manifest', id, await keepEarlierPack(folder, made, JSON.stringify(plan)));
  yield await lister.describeFile('pack', join(folder, 'pack'));
}

/** Git packs the same objects differently each time, and an upload resumes only if its bytes are the same. */
async function keepEarlierPack(folder: string, made: PackManifest, plan: string): Promise<PackManifest> {
  const [fresh, pack, about] = [join(folder, 'new'), join(folder, 'pack'), join(folder, 'about')];
  const key = `${plan} ${made.contents} ${made.workspace.repository?.head}`;
  const [earlierKey, bytes] = existsSync(about) && existsSync(pack) ? (await readFile(about, 'utf8')).split('\n') : [];
  if (earlierKey === key && bytes) {
    await rm(fresh);
    return { ...made, bytes: Number(bytes) };
  }
  await rm(about, { force: true });
  await rename(fresh, pack);
  await writeFile(about, `${key}\n${made.bytes}`);
  return made;
}
