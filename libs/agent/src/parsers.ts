// The parsers of what models, programs and MCP servers send, for the fuzzers.
export { toGeminiSchema } from './mcp/gemini-schema.ts';
export { toPortableSchema } from './mcp/schema.ts';
export { ThinkTags } from './models/local/think-tags.ts';
export { ControlCodes } from './tools/output/control-codes.ts';
export { Screen } from './tools/output/screen.ts';
export { applyHunks } from './tools/patch/apply-hunks.ts';
export { parsePatch } from './tools/patch/parse-patch.ts';
export { redirectShellPatch } from './tools/patch/shell-patch.ts';
