// What the commands and the wrapper share with the agent's use of MCP servers. None of it loads the SDK.
export * from './definition.ts';
export * from './json-file.ts';
export * from './refusals.ts';
export * from './roster.ts';
