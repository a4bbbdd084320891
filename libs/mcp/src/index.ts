// The guard for other agents' tool calls, and editing of the config files that list MCP servers.

export { Sentry } from './external-guard.ts';
export { setMember } from './json-edit.ts';
export { serveHooks } from './opencode/hook-server.ts';
export { nameIn, registerCommand, registerUrl } from './opencode/register.ts';
export { type EntryFlags, entryOf } from './server-entry.ts';
export { serveHttp } from './wrap/http.ts';
export { serveStdio } from './wrap/stdio.ts';
export type { Wrapping } from './wrap/wrapper.ts';
