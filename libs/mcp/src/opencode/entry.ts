// An MCP server in OpenCode's settings.

export interface McpEntry {
  readonly type: 'local' | 'remote';
  readonly command?: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly url?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly oauth?: false;
}

/** A URL does not say what serves it, so its entry carries this. */
const MARK = 'X-Belay-Wrapped';

/** opencode.json is often committed, so it only says where the token is. */
export function remoteEntry(url: string, tokenFile: string): McpEntry {
  return { type: 'remote', url, headers: { Authorization: `Bearer {file:${tokenFile}}`, [MARK]: 'yes' }, oauth: false };
}

/** Whether it is one that `mcp wrap` serves. */
export function isWrapped({ command, headers }: McpEntry): boolean {
  return headers?.[MARK] !== undefined || /belay(\.js)?","mcp","wrap"/.test(JSON.stringify(command ?? []));
}
