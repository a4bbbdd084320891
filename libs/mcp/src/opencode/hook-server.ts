// belay's end of the OpenCode plugin: answers the plugin's requests with the guard's decisions until OpenCode exits.
import type { Readable, Writable } from 'node:stream';
import type { Action } from '@belay/workspace';
import { readLines } from '@belay/workspace/processes';
import { createCall, denyUnasked, type ExternalGuard } from '../external-guard.ts';
import { toActions } from './actions.ts';
import type { HookReply, HookRequest } from './protocol.ts';

const USE_THE_TOOLS = ' To change a policy or a server, use the belay_policy_* tools or belay_mcp_wrap.';

interface PolicyShell {
  install(shell: string): string;
  protect(): Promise<Record<string, string>>;
}

/** There is no `shell` if the sandbox is off, or if the policies are read-only for all of OpenCode. */
export async function serveHooks(
  external: ExternalGuard,
  workspace: string,
  shell: PolicyShell | undefined,
  input: Readable,
  output: Writable,
): Promise<void> {
  /** Maps OpenCode's id for each running call to the guard's. The model chooses OpenCode's ids, so they can repeat. */
  const running = new Map<string, string>();

  async function before(request: Extract<HookRequest, { type: 'before' }>): Promise<HookReply> {
    const { tool, name, args } = request;
    const actions = toActions(tool, name, args, workspace);
    const call = createCall(tool, args, joinActions(actions));
    const ruling = await external.before(call);
    if (ruling.decision === 'ask') {
      const advice = ruling.rule === 'guard.own_files' ? USE_THE_TOOLS : '';
      return { refusal: denyUnasked(external, call, ruling) + advice };
    }
    if (ruling.decision === 'deny') return { refusal: ruling.sentence };
    running.set(request.call, call.id);
    return tool === 'bash' ? { env: await shell?.protect() } : {};
  }

  async function answer(request: HookRequest): Promise<HookReply> {
    if (request.type === 'before') return before(request);
    if (request.type === 'shell') return { shell: shell?.install(request.shell) };
    if (request.type === 'spend') {
      external.spend(request.cost);
    } else {
      const id = running.get(request.call);
      running.delete(request.call);
      if (id) external.after(id, request.outcome);
    }
    return {};
  }

  for await (const line of readLines(input)) output.write(`${JSON.stringify(await answer(JSON.parse(line)))}\n`);
}

/** A patch is one call, with one receipt, whose every file the guard and the hooks see. */
function joinActions(actions: readonly Action[]): Action {
  const [only] = actions;
  if (only && actions.length === 1) return only;
  return { kind: 'files', files: actions.filter((action) => action.kind === 'write') };
}
