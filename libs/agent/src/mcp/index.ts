// What the commands and the wrapper share with the agent's use of MCP servers. None of it loads the SDK.
export { type Redactor, redacted, redactor, secretsIn, toolEnvironment } from '../secrets.ts';
export * from './definition.ts';
export * from './json-file.ts';
export * from './messages.ts';
export * from './refusals.ts';
export * from './roster.ts';
export * from './server-process.ts';
