// The guard for external agents: `belay mcp wrap`, and the process that the OpenCode plugin runs.

import { once } from 'node:events';
import { checkName, mcpRefusals } from '@belay/agent/mcp';
import { describeUnenforced, listPolicyFiles, type Policy, rootsOf } from '@belay/guard';
import {
  type CallSource,
  EngineGuard,
  type ExternalGuard,
  findRegisteredName,
  LocalGuard,
  registerCommand,
  registerUrl,
  serveHooks,
  serveHttp,
  serveStdio,
  type WrapOptions,
} from '@belay/mcp';
import type { PolicyShell } from '@belay/sandbox';
import { createRedactor, listSecrets, realPath, toolEnvironment, trustedPath } from '@belay/workspace';
import type { Context } from '../../context.ts';
import { formatTable, print, remark, tildify } from '../../output.ts';
import { withGuard } from '../../with-guard.ts';

interface WrapFlags {
  readonly name?: string;
  readonly http?: number | true;
  readonly env?: readonly string[];
  readonly register?: 'opencode';
}

export async function wrap(context: Context, words: string[], flags: WrapFlags): Promise<undefined> {
  const { register, http, env: variables = [] } = flags;
  const name = flags.name ?? (register && findRegisteredName(words, context.folder));
  if (name !== undefined) checkName(name);
  const settings = context.isHomeHidden ? process.env : context.settings();
  const env = {
    ...toolEnvironment(settings, process.env),
    ...Object.fromEntries(variables.map(parseVariable)),
  };
  if (name && register && http === undefined) {
    const path = registerCommand(context, name, [...variables.flatMap((each) => ['--env', each]), '--', ...words]);
    return void print(`${name} is in ${tildify(path)}. OpenCode will start it behind the guard.`);
  }

  const [command = '', ...args] = words;
  const launch = { command, args, cwd: context.folder, env };
  const redact = createRedactor(listSecrets(settings)).end;
  await withExternalGuard(context, 'mcp', async (guard, loadPolicies) => {
    for (const sentence of describeUnenforced(await loadPolicies())) remark(sentence);
    const wrapping: WrapOptions = { launch, name, guard, redact, log: remark };
    if (http === undefined) await serveStdio(wrapping, process.stdin, process.stdout, createInterruptSignal());
    else await serveOnLoopback(context, wrapping, flags);
  });
}

export async function opencodeHooks(context: Context): Promise<undefined> {
  const policyShell = await createPolicyShell(context);
  await withExternalGuard(context, 'opencode', (guard, loadPolicies) => {
    const shell = policyShell && {
      install: (wanted: string) => policyShell.install(wanted),
      protect: async () => policyShell.protect(listPolicyFiles(await loadPolicies())),
    };
    return serveHooks(guard, realPath(context.folder), shell, process.stdin, process.stdout);
  });
}

async function createPolicyShell(context: Context): Promise<PolicyShell | undefined> {
  if (context.isHomeHidden) return undefined;
  const settings = context.settings();
  if (/^off$/i.test(settings.BELAY_SANDBOX ?? '')) return undefined;
  return new (await import('@belay/sandbox')).PolicyShell(context.home, trustedPath(settings, context.folder));
}

/** Under an outside agent the engine judges the calls, and it alone reads, protects and warns about the policies. */
async function withExternalGuard(
  context: Context,
  source: CallSource,
  serve: (guard: ExternalGuard, loadPolicies: () => Promise<readonly Policy[]>) => Promise<void>,
): Promise<void> {
  const roots = rootsOf(context.home, context.folder);
  if (context.isHomeHidden) {
    const guard = await EngineGuard.connect(context.home, roots.workspace, source);
    return serve(guard, async () => []).finally(() => guard.close());
  }
  const hooks = {
    readSettings: () => context.settings(),
    readGrants: async () => (await import('../../read-grants.ts')).readGrants(context, roots.workspace),
  };
  return withGuard(context, (opened) => {
    const guard = new LocalGuard(opened, roots, source, remark, hooks);
    return serve(guard, () => guard.loadPolicies());
  });
}

async function serveOnLoopback(context: Context, wrapping: WrapOptions, { http, register }: WrapFlags): Promise<void> {
  const chosen = process.env.BELAY_MCP_TOKEN;
  const interrupted = once(createInterruptSignal(), 'abort');
  const { url, token, close } = await serveHttp(wrapping, typeof http === 'number' ? http : 0, chosen);
  try {
    if (register && wrapping.name) {
      const path = registerUrl(context, wrapping.name, url, token);
      print(`${wrapping.name} is in ${tildify(path)}, for as long as this runs.`);
    }
    const header = `Authorization: Bearer ${chosen ? '$BELAY_MCP_TOKEN' : token}`;
    print(formatTable(Object.entries({ url, header })));
    await interrupted;
  } finally {
    await close();
  }
}

function parseVariable(flag: string): [string, string | undefined] {
  const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(flag) ?? [];
  if (!name) throw mcpRefusals.badPair('--env', 'NAME or NAME=VALUE');
  return [name, value ?? process.env[name]];
}

function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller.signal;
}
