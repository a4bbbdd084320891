// Runs `belay serve` as a launchd agent.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RESTART_SECONDS, runServiceCommand, type ServiceDefinition, type Supervisor } from './supervisor.ts';

/** `bootout` may return before the old job has exited, and `bootstrap` fails until it has. */
const BOOTOUT_WAIT_MS = 2_000;

export function launchd(label: string, log: string): Supervisor {
  const domain = `gui/${process.getuid?.()}`;
  const path = join(homedir(), 'Library', 'LaunchAgents', `${label}.plist`);
  const stop = (): Promise<void> => runServiceCommand('launchctl', 'bootout', `${domain}/${label}`).catch(() => {});
  const bootstrap = (): Promise<void> => runServiceCommand('launchctl', 'bootstrap', domain, path);
  return {
    path,
    log,
    describe: (service) => describe(label, log, service),
    async start() {
      await stop();
      await bootstrap().catch(() => sleep(BOOTOUT_WAIT_MS).then(bootstrap));
      return 'It starts when you log in.';
    },
    stop,
  };
}

function describe(label: string, log: string, { argv, dir, environment }: ServiceDefinition): string {
  const variables = Object.entries(environment).map(([name, value]) => `<key>${name}</key>${plistString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(label)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(plistString).join('\n    ')}
  </array>
  <key>WorkingDirectory</key>${plistString(dir)}
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>${plistString(log)}
  <key>StandardErrorPath</key>${plistString(log)}
</dict>
</plist>
`;
}

const plistString = (text: string): string =>
  `<string>${text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)}</string>`;
