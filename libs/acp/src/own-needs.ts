// What an agent needs in order to work, and so what hiding files from it must leave alone.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AgentNeeds, AgentPlace } from '@belay/agent';
import type { Environment } from '@belay/home';
import type { AgentProgram } from './find-agent.ts';

/** A server behind `belay mcp wrap`, as JSON or TOML lists its arguments. */
const WRAPPED_SERVER = /["']mcp["']\s*,\s*["']wrap["']/;
/** The same, a server whose token is in BELAY_HOME, or belay's plugin. */
const WRAPPED_OR_PLUGIN = /"mcp"\s*,\s*"wrap"|X-Belay-Wrapped|"plugin"\s*:\s*\[[^\]]*(belay|opencode-plugin\.js)/;

export function findNeeds({ name, args }: AgentProgram, place: AgentPlace): AgentNeeds {
  const env = place.environment() ?? process.env;
  const home = env.HOME || homedir();
  const mentions = (paths: readonly string[], pattern: RegExp): boolean =>
    paths.some((path) => pattern.test(read(path)));
  if (name === 'claude') {
    const folder = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
    const project = join(place.workspace, '.claude');
    const settings = [
      join(folder, 'settings.json'),
      join(project, 'settings.json'),
      join(project, 'settings.local.json'),
    ];
    const uses = (cloud: string): boolean =>
      !!env[`CLAUDE_CODE_USE_${cloud}`] || mentions(settings.slice(0, 1), new RegExp(`CLAUDE_CODE_USE_${cloud}`));
    return {
      login: [folder, join(home, '.claude.json'), ...listCloudLogins(home, env, uses('BEDROCK'), uses('VERTEX'))],
      hasSandbox: mentions(settings, /"sandbox"\s*:/),
      runsBelay: mentions(
        [join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), join(place.workspace, '.mcp.json')],
        WRAPPED_SERVER,
      ),
    };
  }
  if (name === 'codex') {
    const folder = env.CODEX_HOME || join(home, '.codex');
    return { login: [folder], hasSandbox: true, runsBelay: mentions([join(folder, 'config.toml')], WRAPPED_SERVER) };
  }
  if (name === 'gemini') {
    const folder = join(env.GEMINI_CLI_HOME || home, '.gemini');
    const dotEnvs =
      env.GEMINI_API_KEY || env.GOOGLE_API_KEY ? [] : [place.workspace, home].map((each) => join(each, '.env'));
    const withKey = dotEnvs.filter((path) =>
      mentions([path], /^\W*(export +)?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT)=/m),
    );
    const isSandboxed = !!env.GEMINI_SANDBOX || args.join(' ').includes('--sandbox');
    return {
      login: [folder, ...withKey, ...listCloudLogins(home, env, false, !!env.GOOGLE_GENAI_USE_VERTEXAI)],
      hasSandbox: isSandboxed || mentions([join(folder, 'settings.json')], /"(toolS|s)andbox(ing)?"\s*:/),
      runsBelay: mentions([join(folder, 'settings.json')], WRAPPED_SERVER),
    };
  }
  if (name !== 'opencode') return { login: [], hasSandbox: false };
  const config = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');
  const data = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  const settingsIn = (folder: string): string[] => ['json', 'jsonc'].map((type) => join(folder, `opencode.${type}`));
  const uses = (provider: RegExp): boolean => mentions(settingsIn(config), provider);
  const projects = withParents(place.workspace).flatMap((folder) => [folder, join(folder, '.opencode')]);
  return {
    login: [config, data, ...listCloudLogins(home, env, uses(/amazon-bedrock/), uses(/google-vertex/))],
    hasSandbox: false,
    runsBelay: mentions([...[config, ...projects].flatMap(settingsIn), env.OPENCODE_CONFIG ?? ''], WRAPPED_OR_PLUGIN),
  };
}

const withParents = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...withParents(dirname(folder))];

function listCloudLogins(home: string, env: Environment, usesAws: boolean, usesGoogle: boolean): string[] {
  const google = env.GOOGLE_APPLICATION_CREDENTIALS || join(home, '.config', 'gcloud');
  return [...(usesAws ? [join(home, '.aws')] : []), ...(usesGoogle ? [google] : [])];
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    // What the engine cannot read, the agent cannot read either.
    return '';
  }
}
