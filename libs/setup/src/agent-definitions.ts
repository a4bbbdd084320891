// Loads sub-agent definitions: Markdown files in `.belay/agents` and `.claude/agents`, in the project and at home.
import { basename } from 'node:path';
import { findInToolFolders, isMarkdown, listSetupFiles, type SetupPath } from './find.ts';
import { parseFrontMatter } from './front-matter.ts';
import { judgeTogether, readSetupFile } from './read.ts';
import { describeUnusedKeys, type SetupItem } from './report.ts';
import { formatSetupPath, type SetupRoots } from './roots.ts';
import { isKnownTool } from './tool-names.ts';

export interface AgentDefinition {
  readonly name: string;
  readonly description: string;
  /** Tool names as the file has them, such as `Read` or `Bash(git diff:*)`. Undefined means every tool. */
  readonly tools?: readonly string[];
  readonly disallowedTools: readonly string[];
  /** As the file has it, such as `haiku`. Undefined means the parent's model. */
  readonly model?: string;
  readonly prompt: string;
  readonly path: string;
  readonly scope: 'project' | 'user';
}

export interface AgentDefinitions {
  readonly agents: readonly AgentDefinition[];
  readonly report: readonly SetupItem[];
}

const KIND = 'sub-agent';
const KEYS = ['name', 'description', 'tools', 'disallowedTools', 'model'];

/** Of two with the same name, the nearest project's wins, and then the user's. */
export async function loadAgentDefinitions(roots: SetupRoots): Promise<AgentDefinitions> {
  const agents = new Map<string, AgentDefinition>();
  const report: SetupItem[] = [];
  const folders = findInToolFolders(roots, ['belay', 'claude'], 'agents');
  const files = folders.flatMap((folder) => listSetupFiles(folder)).filter(isMarkdown);
  const judged = judgeTogether(roots, files);
  for (const file of files) {
    const { agent, why } = await readDefinition(file, judged);
    const item = { kind: KIND, name: agent?.name, path: file.path };
    const winner = agent && agents.get(agent.name.toLowerCase());
    if (winner) {
      report.push({ ...item, state: 'not loaded', why: `${formatSetupPath(winner.path, roots)} has the same name` });
      continue;
    }
    if (agent) agents.set(agent.name.toLowerCase(), agent);
    report.push({ ...item, state: agent ? 'on demand' : 'not loaded', why });
  }
  return { agents: [...agents.values()], report };
}

async function readDefinition(file: SetupPath, roots: SetupRoots): Promise<{ agent?: AgentDefinition; why?: string }> {
  const { text, why } = readSetupFile(file, roots);
  if (text === undefined) return { why };
  const matter = await parseFrontMatter(text);
  const description = matter.text('description');
  if (!description) return { why: 'its front matter has no description' };
  const model = matter.text('model');
  const tools = matter.list('tools')?.flatMap(splitAllowed);
  const agent = {
    name: matter.text('name') ?? basename(file.path).replace(/\.md$/i, ''),
    description,
    tools: tools?.includes('*') ? undefined : tools,
    disallowedTools: matter.list('disallowedTools')?.flatMap(splitTools) ?? [],
    model: model?.toLowerCase() === 'inherit' ? undefined : model,
    prompt: matter.body,
    path: file.path,
    scope: file.place.scope,
  };
  return { agent, why: describeUnusedKeys(matter.otherKeys(KEYS)) };
}

/** Tools may be separated by spaces. Each keeps the brackets that follow it, as in `Bash(git diff:*)`. */
const splitTools = (item: string): string[] => item.match(/[^\s(]+(?:\s*\(.*?(?:\)(?=\s|$)|$))?/gs) ?? [];

/** Prose such as "all but Bash" stays whole, since its words would give the wrong tools. */
function splitAllowed(item: string): string[] {
  const words = splitTools(item);
  return words.every((word) => /^([A-Z]|mcp__)/.test(word) || isKnownTool(word)) ? words : [item];
}
