// The format of an MCP server's entry in OpenCode's settings.

export interface McpEntry {
  readonly type: 'local' | 'remote';
  readonly command?: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly url?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly oauth?: false;
}

/** This header marks an entry as wrapped, which cannot be told from its URL. */
const WRAPPED_HEADER = 'X-Belay-Wrapped';

/** opencode.json is often committed, so the entry holds the path of the token and not the token itself. */
export function remoteEntry(url: string, tokenFile: string): McpEntry {
  return {
    type: 'remote',
    url,
    headers: { Authorization: `Bearer {file:${tokenFile}}`, [WRAPPED_HEADER]: 'yes' },
    oauth: false,
  };
}

/** Whether the entry's server runs behind `mcp wrap`. */
export function isWrapped({ command, headers }: McpEntry): boolean {
  return headers?.[WRAPPED_HEADER] !== undefined || /belay(\.js)?","mcp","wrap"/.test(JSON.stringify(command ?? []));
}
