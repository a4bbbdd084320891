// Runs `belay serve` as a systemd user unit.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { RESTART_SECONDS, runServiceCommand, type ServiceDefinition, type Supervisor } from './supervisor.ts';

export function systemd(name: string): Supervisor {
  const unit = `${name}.service`;
  const systemctl = (...args: string[]): Promise<void> => runServiceCommand('systemctl', '--user', ...args);
  return {
    path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', unit),
    log: `\`journalctl --user -u ${name}\``,
    describe,
    async start() {
      await systemctl('daemon-reload');
      await systemctl('enable', unit);
      await systemctl('restart', unit);
      return runServiceCommand('loginctl', '--no-ask-password', 'enable-linger').then(
        () => 'It starts at boot, with nobody logged in.',
        () => 'It runs only while you are logged in, until you run `sudo loginctl enable-linger $USER`.',
      );
    },
    stop: () => systemctl('disable', '--now', unit).catch(() => {}),
  };
}

function describe({ argv, dir, environment }: ServiceDefinition): string {
  const variables = Object.entries(environment).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  return `# Written by \`belay serve --install\`, and removed by \`belay serve --uninstall\`.
[Unit]
Description=belay, reachable by name
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map((word) => quoted(word).replaceAll('$', '$$$$')).join(' ')}
WorkingDirectory=${dir.replaceAll('%', '%%')}/
${variables.join('\n')}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
# The engine and its turns outlive a restart of the service.
KillMode=process

[Install]
WantedBy=default.target
`;
}

/** systemd accepts JSON's escapes inside double quotes, and treats % as the start of a specifier. */
const quoted = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');
