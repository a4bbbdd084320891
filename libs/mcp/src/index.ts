// The guard for other agents' tool calls, and editing of the config files that list MCP servers.

export { EngineGuard } from './engine-guard/client.ts';
export type { CallSource } from './engine-guard/protocol.ts';
export type { ExternalGuard } from './external-guard.ts';
export { setMember } from './json-edit.ts';
export { LocalGuard } from './local-guard.ts';
export { serveHooks } from './opencode/hook-server.ts';
export { findRegisteredName, registerCommand, registerUrl } from './opencode/register.ts';
export { buildServerEntry, type EntryFlags } from './server-entry.ts';
export { serveHttp } from './wrap/http.ts';
export { serveStdio } from './wrap/stdio.ts';
export type { WrapOptions } from './wrap/wrapper.ts';
