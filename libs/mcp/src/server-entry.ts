// Builds a server's entry for an MCP config file from the arguments of `belay mcp add`.
import { mcpRefusals } from '@belay/agent/mcp';

export interface EntryFlags {
  readonly env?: readonly string[];
  readonly header?: readonly string[];
}

export function buildServerEntry([first = '', ...args]: readonly string[], { env, header }: EntryFlags): object {
  if (!/^https?:\/\//i.test(first)) {
    if (/^[\w.-]+:(\d+(\/|$)|\/\/)/.test(first)) throw mcpRefusals.badUrl();
    if (/^[\w.-]+ /.test(first)) throw mcpRefusals.oneWord();
    if (header) throw mcpRefusals.badFlag('--header', 'a URL');
    return { command: first, args, env: env && parsePairs(env, /^(\w+)=(.*)$/s, '--env', 'NAME=VALUE') };
  }
  if (env) throw mcpRefusals.badFlag('--env', 'a command');
  if (args.length > 0 || !(URL.canParse(first) || first.includes('${'))) throw mcpRefusals.badUrl();
  const headers = header && parsePairs(header, /^([\w-]+):\s*(.*)$/, '--header', "'Name: value'");
  return { type: first.endsWith('/sse') ? 'sse' : 'http', url: first, headers };
}

function parsePairs(given: readonly string[], pattern: RegExp, flag: string, form: string): Record<string, string> {
  return Object.fromEntries(
    given.map((pair) => {
      const match = pattern.exec(pair);
      if (!match) throw mcpRefusals.badPair(flag, form);
      return match.slice(1);
    }),
  );
}
