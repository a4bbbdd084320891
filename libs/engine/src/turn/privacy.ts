// What the transcript may hold of a call (W3). It goes to every device and into exports, so no ignored file is in it.

import type { ToolCall } from '@belay/agent';
import type { Environment } from '@belay/home';
import {
  classifyPath,
  findRoot,
  hasSecretLine,
  hasSecretName,
  ignoredRoot,
  isSecretFile,
  realPath,
  redact,
  type WorkspaceRoots,
} from '@belay/workspace';

export const NOT_SHOWN = '[Not shown here, because git ignores this file or it holds secrets.]';

export interface Screened {
  readonly call: ToolCall;
  /** Its result may hold the file's content, and is for the model alone. */
  readonly isPrivate: boolean;
}

export function screen(call: ToolCall, place: WorkspaceRoots, settings: () => Environment): Screened {
  const { action, tool } = call;
  const isAboutFile = action.kind === 'write' || (action.kind === 'read' && tool !== 'list');
  if (!isAboutFile || call.diff !== undefined) return { call, isPrivate: false };
  const [real, root] = [realPath(action.path), findRoot(action.path, place)];
  const isOwn = root === realPath(place.folder);
  const addsKey = action.kind === 'write' && hasSecretLine(action.diff.replace(/^./gm, ''));
  const isSecret = addsKey || hasSecretName(action.path) || hasSecretName(real) || isSecretFile(real);
  const isPrivate =
    isSecret || (root !== undefined && root !== real && !isOwn && Boolean(ignoredRoot(real, root, place)));
  if (action.kind === 'read') return { call, isPrivate };
  if (!isPrivate) return { call: { ...call, diff: redact(action.diff, settings()) }, isPrivate };
  // A person who is asked about code that will run has to see it. The lines that a call adds are the model's own.
  const isAsked = !isSecret && classifyPath(action.path, root, place).kind !== 'recorded';
  const added = action.diff.split('\n').filter((line) => isAsked && /^(\+|@@)/.test(line));
  return { call: { ...call, diff: redact(added.join('\n'), settings()) }, isPrivate };
}
