// What an agent needs in order to work, and so what hiding files from it must leave alone.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentNeeds, AgentPlace } from '@belay/agent';
import type { Environment } from '@belay/home';
import { tryList, tryLstat } from '@belay/workspace';
import type { AgentProgram } from './find-agent.ts';

/** A repository must not be able to loosen the hiding, so none of its settings counts here. */
export function findNeeds({ name, args }: AgentProgram, place: AgentPlace): AgentNeeds {
  const env = place.environment() ?? process.env;
  const home = env.HOME || homedir();
  const mentions = (paths: readonly string[], pattern: RegExp): boolean =>
    paths.some((path) => pattern.test(read(path)));
  if (name === 'claude') {
    const folder = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
    const settings = [join(folder, 'settings.json')];
    const uses = (cloud: string): boolean =>
      !!env[`CLAUDE_CODE_USE_${cloud}`] || mentions(settings, new RegExp(`CLAUDE_CODE_USE_${cloud}`));
    return {
      login: [folder, join(home, '.claude.json'), ...listCloudLogins(home, env, uses('BEDROCK'), uses('VERTEX'))],
      hasSandbox: mentions(settings, /"sandbox"\s*:/),
    };
  }
  if (name === 'codex') {
    const folder = env.CODEX_HOME || join(home, '.codex');
    return { login: [folder], hasSandbox: true };
  }
  if (name === 'gemini') {
    const folder = join(env.GEMINI_CLI_HOME || home, '.gemini');
    // A repository's link could lead to any file, which would then stay readable.
    const inWorkspace = [join(place.workspace, '.env')].filter((path) => tryLstat(path)?.isFile());
    const dotEnvs = env.GEMINI_API_KEY || env.GOOGLE_API_KEY ? [] : [...inWorkspace, join(home, '.env')];
    const withKey = dotEnvs.filter((path) =>
      mentions([path], /^\W*(export +)?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT)=/m),
    );
    const isSandboxed = !!env.GEMINI_SANDBOX || args.join(' ').includes('--sandbox');
    return {
      login: [folder, ...withKey, ...listCloudLogins(home, env, false, !!env.GOOGLE_GENAI_USE_VERTEXAI)],
      hasSandbox: isSandboxed || mentions([join(folder, 'settings.json')], /"(toolS|s)andbox(ing)?"\s*:/),
    };
  }
  if (name !== 'opencode') return { login: [], hasSandbox: false };
  const config = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');
  const data = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  const settingsIn = (folder: string): string[] => ['json', 'jsonc'].map((type) => join(folder, `opencode.${type}`));
  const uses = (provider: RegExp): boolean => mentions(settingsIn(config), provider);
  return {
    login: [
      config,
      data,
      ...listWrapperTokens(place.settings()),
      ...listCloudLogins(home, env, uses(/amazon-bedrock/), uses(/google-vertex/)),
    ],
    hasSandbox: false,
  };
}

/** After `belay mcp wrap --http --register`, OpenCode's settings refer to these files, and do not load without them. */
function listWrapperTokens({ BELAY_HOME }: Environment): string[] {
  const folder = BELAY_HOME && join(BELAY_HOME, 'run');
  if (!folder) return [];
  return tryList(folder).flatMap(({ name }) => (/^mcp-wrap-.*\.token$/.test(name) ? join(folder, name) : []));
}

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
