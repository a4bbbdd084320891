// The guard for other agents: `belay mcp wrap`, and the process behind the OpenCode plugin.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { basename, delimiter, join } from 'node:path';
import { realPath } from '@belay/agent';
import { checkName, mcpRefusals, redactor, secretsIn, toolEnvironment } from '@belay/agent/mcp';
import { openGuard, placeOf, unenforcedIn } from '@belay/guard';
import { replaceFile } from '@belay/home';
import { Checkpoint, register, remoteEntry, serveHooks, serveHttp, serveStdio, type Wrapping } from '@belay/mcp';
import type { Context } from '../context.ts';
import { print, remark, table, tilde } from '../output.ts';

interface WrapFlags {
  readonly name?: string;
  readonly http?: number | true;
  readonly env?: readonly string[];
  readonly register?: 'opencode';
}

const SHORTEST_TOKEN = 32;
/** Words that run a server and do not name it. */
const LAUNCHER = /^(-.*|npx|npm|pnpm|bunx?|deno|node|uvx?|pipx|python[\d.]*|docker|run|exec|dlx|index|main)$/;

export async function wrap(context: Context, words: string[], flags: WrapFlags): Promise<undefined> {
  const name = flags.name ?? (flags.register && nameIn(words));
  if (name !== undefined) checkName(name);
  const env = { ...toolEnvironment(process.env), ...Object.fromEntries((flags.env ?? []).map(variableOf)) };
  if (name && flags.register && flags.http === undefined) return registerCommand(context, name, words, flags);

  const [command = '', ...args] = words;
  const launch = { command, args, cwd: context.folder, env };
  const redact = redactor(secretsIn(context.settings())).end;
  await withCheckpoint(context, 'mcp', async (checkpoint) => {
    for (const sentence of unenforcedIn(await checkpoint.guard.policies(checkpoint.place.workspace))) remark(sentence);
    const wrapping: Wrapping = { launch, name, checkpoint, redact, log: remark };
    if (flags.http === undefined) await serveStdio(wrapping, process.stdin, process.stdout, interruption());
    else await serveOnLoopback(context, wrapping, flags);
  });
}

export async function opencodeHooks(context: Context): Promise<undefined> {
  await withCheckpoint(context, 'opencode', (checkpoint) => serveHooks(checkpoint, process.stdin, process.stdout));
}

async function withCheckpoint(
  { home, folder }: Context,
  source: string,
  serve: (checkpoint: Checkpoint) => Promise<void>,
): Promise<void> {
  const guard = openGuard(home);
  try {
    await serve(new Checkpoint(guard, placeOf(home, folder), source, remark));
  } finally {
    guard.close();
  }
}

async function serveOnLoopback(context: Context, wrapping: Wrapping, flags: WrapFlags): Promise<void> {
  const token = process.env.BELAY_MCP_TOKEN || randomBytes(32).toString('base64url');
  if (token.length < SHORTEST_TOKEN) throw mcpRefusals.shortToken(SHORTEST_TOKEN);
  const interrupted = once(interruption(), 'abort');
  const { url, close } = await serveHttp(wrapping, typeof flags.http === 'number' ? flags.http : 0, token);
  try {
    if (flags.register && wrapping.name) {
      const tokenFile = context.home.run(`mcp-wrap-${wrapping.name}.token`);
      const path = register(context.folder, wrapping.name, remoteEntry(url, tokenFile));
      replaceFile(tokenFile, token);
      print(`${wrapping.name} is in ${tilde(path)}, for as long as this runs.`);
    }
    const shown = process.env.BELAY_MCP_TOKEN ? '$BELAY_MCP_TOKEN' : token;
    print(
      table([
        ['url', url],
        ['header', `Authorization: Bearer ${shown}`],
      ]),
    );
    await interrupted;
  } finally {
    await close();
  }
}

function registerCommand(context: Context, name: string, words: string[], { env = [] }: WrapFlags): undefined {
  const flags = ['--name', name, ...env.flatMap((variable) => ['--env', variable])];
  const command = [...thisBelay(context), 'mcp', 'wrap', ...flags, '--', ...words];
  const home = process.env.BELAY_HOME ? { environment: { BELAY_HOME: context.home.root } } : {};
  const path = register(context.folder, name, { type: 'local', command, ...home });
  print(`${name} is in ${tilde(path)}. OpenCode will start it behind the guard.`);
}

/** Plain `belay` where that is this one, so that the file also works on another machine. */
function thisBelay({ program: { runtime, flags, script } }: Context): string[] {
  const onPath = (process.env.PATH ?? '').split(delimiter).some((folder) => realPath(join(folder, 'belay')) === script);
  return onPath && !process.versions.deno ? ['belay'] : [runtime, ...flags, script];
}

/** `server-github`, of `npx -y @modelcontextprotocol/server-github@latest`. */
function nameIn(words: readonly string[]): string {
  const names = words.map((word) => basename(word).replace(/[@:=].*|\.\w+$/, ''));
  const name = names.find((each) => each && !LAUNCHER.test(each)) ?? 'wrapped';
  return name.replace(/[^\w-]/g, '-').slice(0, 32);
}

function variableOf(flag: string): [string, string | undefined] {
  const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(flag) ?? [];
  if (!name) throw mcpRefusals.badPair('--env', 'NAME or NAME=VALUE');
  return [name, value ?? process.env[name]];
}

function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller.signal;
}
