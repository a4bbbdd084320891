// The real Gemini CLI as a conversation's agent.
import { join } from 'node:path';
import { test } from '../journeys/testbed.ts';
import { ROOT } from '../repo-root.ts';
import { checkAgent, writeJson } from './real-agent-checks.ts';

test('Gemini CLI asks through the guard, and reloads its context after a crash', { timeout: 180_000 }, ({ testbed }) =>
  checkAgent(testbed, {
    name: 'gemini',
    bin: join(ROOT, 'node_modules', '.bin'),
    configure(machine, model) {
      Object.assign(machine.env, {
        GOOGLE_GEMINI_BASE_URL: model,
        GEMINI_API_KEY: 'none',
        GEMINI_CLI_NO_RELAUNCH: '1',
      });
      writeJson(machine, '.gemini/settings.json', {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        tools: { useRipgrep: false },
        // Without a name, Gemini CLI would make an extra model request to choose a model.
        model: { name: 'gemini-2.5-flash' },
      });
    },
    shell: (command) => ({ tool: 'run_shell_command', args: { command } }),
  }),
);
