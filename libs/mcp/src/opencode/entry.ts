// An MCP server in OpenCode's settings.

export interface McpEntry {
  readonly type: 'local' | 'remote';
  readonly command?: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly url?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly oauth?: false;
}

/** Whether it is one that `mcp wrap` serves: by its command, or by the file that its token is read from. */
export function isWrapped(entry: McpEntry): boolean {
  return /belay(\.js)?","mcp","wrap"|\/mcp-wrap-[\w-]+\.token\}/.test(JSON.stringify(entry));
}
