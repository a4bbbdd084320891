// MCP configuration, shared with the `belay mcp` commands and the wrapper. Nothing here loads the SDK.

export * from './config.ts';
export * from './definition.ts';
export * from './json-file.ts';
export * from './refusals.ts';
