// Claude, Codex and OpenCode as a conversation's agent. `main.ts` installs them, and runs this with no network.
import { configure as configureCodex } from '../bench/contenders/codex.ts';
import { test } from '../journeys/testbed.ts';
import { OFFLINE } from '../opencode/offline.ts';
import { checkAgent, type RealAgent, writeJson } from './real-agent-checks.ts';

const AGENTS: readonly Omit<RealAgent, 'bin'>[] = [
  {
    name: 'claude',
    configure({ env }, model) {
      Object.assign(env, { ANTHROPIC_BASE_URL: model, ANTHROPIC_API_KEY: 'none' });
      env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1';
    },
    shell: (command) => ({ tool: 'Bash', args: { command } }),
  },
  {
    name: 'codex',
    configure: (machine, model) => configureCodex(machine, `${model}/v1`),
    shell: (cmd) => ({
      tool: 'exec_command',
      args: { cmd, sandbox_permissions: 'require_escalated', justification: 'The test wants a question.' },
    }),
  },
  {
    name: 'opencode',
    configure(machine, model) {
      Object.assign(machine.env, OFFLINE);
      const options = { baseURL: `${model}/v1`, apiKey: 'none' };
      writeJson(machine, '.config/opencode/opencode.json', {
        model: 'scripted/m',
        share: 'disabled',
        permission: { bash: 'ask' },
        provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { m: {} } } },
      });
    },
    shell: (command) => ({ tool: 'bash', args: { command } }),
  },
];

test.for(AGENTS)('$name asks through the guard, and reloads its context after a crash', (agent, { testbed }) =>
  checkAgent(testbed, { ...agent, bin: String(process.env.AGENTS_BIN) }),
);
