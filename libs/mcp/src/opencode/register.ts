// Names a wrapped server in a folder's OpenCode settings.
import { existsSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { mcpRefusals, readJsonFile, sectionOf } from '@belay/agent/mcp';
import { type Home, replaceFile } from '@belay/home';
import { realPath } from '@belay/workspace';
import { setMember } from '../json-edit.ts';
import { isWrapped, type McpEntry, remoteEntry } from './entry.ts';

/** Words that run a server and do not name it. */
const LAUNCHER = /^(-.*|npx|npm|pnpm|bunx?|deno|node|uvx?|pipx|python[\d.]*|docker|run|exec|dlx)$/;
const LAUNCHER_OPTION = /^(-[ev]|--(env|volume|mount|with|from|directory))$/;
/** The end of a path that any server's program could have. */
const ENTRY_POINT = /(\/(dist|build|src|lib))*\/(index|main)(\.\w+)?$/;

/** Where `mcp wrap` is running, and as which copy of belay. */
export interface Here {
  readonly folder: string;
  readonly home: Home;
  readonly program: { readonly runtime: string; readonly flags: readonly string[]; readonly script: string };
}

/** `server-github`, of `npx -y @modelcontextprotocol/server-github@latest` or `node server-github/dist/index.js`. */
export function nameIn(words: readonly string[], folder: string): string {
  const names = words
    .filter((_, at) => !LAUNCHER_OPTION.test(words[at - 1] ?? ''))
    .map((word) => basename(resolve(folder, word).replace(ENTRY_POINT, '')).replace(/[@:=].*|\.\w+$/, ''));
  const name = names.find((each) => each && !LAUNCHER.test(each)) ?? 'wrapped';
  return name.replace(/[^\w-]/g, '-').slice(0, 32);
}

/** `args` follow `belay mcp wrap --name NAME`. Gives the file's path. */
export function registerCommand(here: Here, name: string, args: readonly string[]): string {
  const command = [...thisBelay(here), 'mcp', 'wrap', '--name', name, ...args];
  const environment = process.env.BELAY_HOME ? { BELAY_HOME: here.home.root } : undefined;
  return register(here.folder, name, { type: 'local', command, environment });
}

/** Gives the file's path. The token stays in BELAY_HOME. */
export function registerUrl({ folder, home }: Here, name: string, url: string, token: string): string {
  const tokenFile = home.run(`mcp-wrap-${name}.token`);
  const path = register(folder, name, remoteEntry(url, tokenFile));
  replaceFile(tokenFile, token);
  return path;
}

/** Replaces only what an earlier run wrote, and keeps the settings that were added to it. */
function register(folder: string, name: string, entry: McpEntry): string {
  // OpenCode reads both, and this one last.
  const commented = join(folder, 'opencode.jsonc');
  const file = readJsonFile(existsSync(commented) ? commented : join(folder, 'opencode.json'));
  const earlier = sectionOf(file, 'mcp')[name] as McpEntry | undefined;
  if (earlier && !isWrapped(earlier)) throw mcpRefusals.taken(name, file.path);
  const kept = earlier?.type === entry.type ? earlier : undefined;
  const own = entry.type === 'local' ? 'environment' : 'headers';
  const joined = (kept?.[own] ?? entry[own]) && { ...kept?.[own], ...entry[own] };
  setMember(file, 'mcp', name, { ...kept, ...entry, [own]: joined });
  return file.path;
}

/** Plain `belay` where that is this one, so that the file also works on another machine. */
function thisBelay({ program: { runtime, flags, script } }: Here): string[] {
  const onPath = (process.env.PATH ?? '').split(delimiter).some((folder) => realPath(join(folder, 'belay')) === script);
  return onPath && !process.versions.deno ? ['belay'] : [runtime, ...flags, script];
}
