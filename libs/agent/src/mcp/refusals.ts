// Error messages about MCP servers and their configuration.
import { final, type Refusal } from '@belay/wire';

export const mcpRefusals = {
  badFile: (path: string, problem: string): Refusal =>
    final('bad-mcp-file', `${path} cannot be used (${problem}): fix it, and try again.`),
  badName: (name: string): Refusal =>
    final('usage', `"${name}" cannot name a server: use up to 32 letters, digits, - and _.`),
  badPair: (flag: string, form: string): Refusal => final('usage', `${flag} takes ${form}: write it that way.`),
  badFlag: (flag: string, goesWith: string): Refusal =>
    final('usage', `${flag} goes only with ${goesWith}: leave it out.`),
  badUrl: (): Refusal => final('usage', 'That is not one URL: give it whole, as in https://example.com/mcp.'),
  oneWord: (): Refusal =>
    final('usage', 'That command is one quoted word, so it names no program: leave the quotes off.'),
  shortToken: (length: number): Refusal =>
    final('short-token', `BELAY_MCP_TOKEN has under ${length} characters: set a longer random one, or none.`),
  taken: (name: string, path: string): Refusal =>
    final('mcp-taken', `${path} already has a server called ${name}: remove that one, or choose another name.`),
  unknown: (name: string): Refusal =>
    final('no-mcp-server', `There is no MCP server called ${name}: \`belay mcp list\` shows those that there are.`),
  cannotListen: (port: number, cause: string): Refusal =>
    final('cannot-listen', `Port ${port} cannot be listened on (${cause}): choose another, or 0 for any.`),
  ended: (command: string, why: string): Refusal =>
    final('mcp-ended', `The MCP server ${command} has ended (${why}): check that it runs by itself.`),
};
