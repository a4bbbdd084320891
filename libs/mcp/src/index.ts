// The guard for other agents' tools, and the files that name MCP servers.
export { Checkpoint } from './checkpoint.ts';
export { setMember } from './json-edit.ts';
export { remoteEntry } from './opencode/entry.ts';
export { serveHooks } from './opencode/hooks.ts';
export { register } from './opencode/register.ts';
export { serveHttp } from './wrap/http.ts';
export { serveStdio } from './wrap/stdio.ts';
export type { Wrapping } from './wrap/wrapper.ts';
