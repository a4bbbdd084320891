// Lists the folders and files that count as a conversation's workspace (S6).
import type { WorkspaceRoots } from '@belay/workspace';
import type { EngineOptions } from '../options.ts';

export function getWorkspaceRoots(
  { store, home, userHome }: Pick<EngineOptions, 'store' | 'home' | 'userHome'>,
  { id, workspace }: { readonly id: string; readonly workspace: string },
  purpose: 'read' | 'write',
): WorkspaceRoots {
  const added = store.attachedFiles.addedRoots(id, purpose);
  return { workspace, folder: home.conversation(id), belayHome: home.root, userHome, added };
}
