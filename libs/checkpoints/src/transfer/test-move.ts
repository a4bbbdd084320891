// A test fixture: moves a workspace from one made-up machine to another, as two engines would.
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Scope } from '../store/workspace-queue.ts';
import { createWorkspace, type TestWorkspace } from '../test-workspace.ts';
import { TestWorktree } from '../worktree/test-worktree.ts';
import type { LandRequest } from './land.ts';
import { landingPlanSchema, packManifestSchema, workspaceDescriptionSchema } from './schemas.ts';

interface MoveOptions {
  readonly workspace?: string;
  readonly folder?: string;
  readonly move?: string;
  readonly conversation?: string;
  /** Runs after the commits have gone ahead, as a turn would. */
  meanwhile?(): void;
}

export const toScope = ({ home, settings, ...machine }: TestWorkspace, workspace = machine.workspace): Scope => ({
  workspace,
  folder: home.conversation('moving'),
  settings: () => settings,
});

const overWire = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

/** A machine that has no clone. */
export const createTarget = (): TestWorkspace => createWorkspace('home/other');

export function createClone(source: TestWorkspace, ...flags: string[]): TestWorkspace {
  const target = createWorkspace('home/code/app');
  target.git('clone', '--no-local', ...flags, `file://${source.workspace}`, '.');
  return target;
}

export async function pack(from: TestWorkspace, to: TestWorkspace, options: MoveOptions = {}): Promise<LandRequest> {
  const { folder, conversation = 'moving', move = crypto.randomUUID() } = options;
  const scope = toScope(from, options.workspace);
  const workspace = workspaceDescriptionSchema.parse(overWire(await from.subject.transfers.describe(scope)));
  const planned = await to.subject.transfers.plan({ workspace, folder, known: [], settings: to.settings });
  const [plan, file] = [landingPlanSchema.parse(overWire(planned)), join(to.root, `${crypto.randomUUID()}.pack`)];
  const aheadFile = `${file}.ahead`;
  const ahead = await from.subject.transfers.packAhead({ ...scope, conversation, plan, file: aheadFile });
  options.meanwhile?.();
  const manifest = packManifestSchema.parse(
    overWire(await from.subject.transfers.pack({ ...scope, conversation, plan, file, ahead })),
  );
  return {
    ...toScope(to),
    conversation,
    move,
    plan,
    manifest,
    file,
    aheadFile: manifest.aheadBytes ? aheadFile : undefined,
  };
}

/** Returns the landing, which need not be a worktree. */
export async function move(from: TestWorkspace, to: TestWorkspace, options?: MoveOptions): Promise<TestWorktree> {
  const request = await pack(from, to, options);
  const { clone, branch = '', ...landing } = await to.subject.transfers.land(request);
  const { conversation } = request;
  to.subject.transfers.keep(request.move, conversation);
  return new TestWorktree(to, { ...landing, branch, main: clone ?? landing.path, commit: '', conversation });
}

/** Every file and link under a folder, with its content and whether it is executable. */
export function readFiles(root: string, skip: RegExp = /^\.git(\/|$)/): Record<string, string> {
  const entries = fs.readdirSync(root, { recursive: true, withFileTypes: true }).filter((each) => !each.isDirectory());
  const read = (path: string): string =>
    fs.lstatSync(path).isSymbolicLink()
      ? `-> ${fs.readlinkSync(path)}`
      : `${fs.statSync(path).mode & 0o100} ${fs.readFileSync(path, 'latin1')}`;
  const names = entries.map(({ parentPath, name }) => join(parentPath, name).slice(root.length + 1));
  return Object.fromEntries(names.filter((name) => !skip.test(name)).map((name) => [name, read(join(root, name))]));
}
