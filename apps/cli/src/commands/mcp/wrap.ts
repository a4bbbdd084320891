// The guard for external agents: `belay mcp wrap`, and the process that the OpenCode plugin runs.

import { once } from 'node:events';
import { checkName, mcpRefusals } from '@belay/agent/mcp';
import { describeUnenforced, rootsOf } from '@belay/guard';
import {
  ExternalGuard,
  findRegisteredName,
  registerCommand,
  registerUrl,
  serveHooks,
  serveHttp,
  serveStdio,
  type WrapOptions,
} from '@belay/mcp';
import { createRedactor, listSecrets, toolEnvironment, trustedPath } from '@belay/workspace';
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
  const env = {
    ...toolEnvironment(context.settings(), process.env),
    ...Object.fromEntries(variables.map(parseVariable)),
  };
  if (name && register && http === undefined) {
    const path = registerCommand(context, name, [...variables.flatMap((each) => ['--env', each]), '--', ...words]);
    return void print(`${name} is in ${tildify(path)}. OpenCode will start it behind the guard.`);
  }

  const [command = '', ...args] = words;
  const launch = { command, args, cwd: context.folder, env };
  const redact = createRedactor(listSecrets(context.settings())).end;
  await withExternalGuard(context, 'mcp', async (guard) => {
    for (const sentence of describeUnenforced(await guard.loadPolicies())) remark(sentence);
    const wrapping: WrapOptions = { launch, name, guard, redact, log: remark };
    if (http === undefined) await serveStdio(wrapping, process.stdin, process.stdout, createInterruptSignal());
    else await serveOnLoopback(context, wrapping, flags);
  });
}

export async function opencodeHooks(context: Context): Promise<undefined> {
  const settings = context.settings();
  const shell = /^off$/i.test(settings.BELAY_SANDBOX ?? '')
    ? undefined
    : new (await import('@belay/sandbox')).PolicyShell(context.home, trustedPath(settings, context.folder));
  await withExternalGuard(context, 'opencode', (guard) => serveHooks(guard, shell, process.stdin, process.stdout));
}

function withExternalGuard(
  context: Context,
  source: string,
  serve: (guard: ExternalGuard) => Promise<void>,
): Promise<void> {
  const roots = rootsOf(context.home, context.folder);
  const hooks = {
    readSettings: () => context.settings(),
    readGrants: async () => (await import('../../read-grants.ts')).readGrants(context, roots.workspace),
  };
  return withGuard(context, (guard) => serve(new ExternalGuard(guard, roots, source, remark, hooks)));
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
