// The policies that `belay policy init` writes, and that `extends` can name.

const formatHeader = (name: string, about: string): string => `# ${about}
# \`belay policy lint\` checks this file, and \`belay policy check bash "git push"\` tries a call. Edits apply at once.
# In the sandbox, the rules on paths and hosts hold for everything that a command does.
hushspec: "1.0.0"
name: ${name}

rules:
  # No tool may touch these, by name or through a link. ~/ is your home, and ./ the workspace.
  forbidden_paths:
    patterns:
      - "**/.ssh/**"
      - "**/.aws/**"
      - "**/.gnupg/**"
      - "**/.netrc"
      - "**/.env"
      - "**/.env.*"
    exceptions:
      - "**/.env.example"
`;

const LIMITS = String.raw`
  # Regular expressions. In single quotes a backslash is only a backslash.
  shell_commands:
    forbidden_patterns:
      - '\brm\s+(-\S+\s+){1,4}(/|~/?|"?\$HOME"?/?)\*?"?(\s|$)' # deleting everything
      - '\b(curl|wget)\b[^|\n]*\|\s*(sudo\s+)?(ba|z)?sh\b' # running a download
      - '\bgit\b[^;&|\n]*\spush\b[^;&|\n]*\s(--force|-[a-z]*f[a-z]*|\+\S+)(\s|$)' # a forced push
      - '^sudo\s'

  # Searched for in what a call writes, runs or sends. "warn" asks, and the others deny.
  secret_patterns:
    patterns:
      - name: private_key
        pattern: '-----BEGIN [A-Z ]*PRIVATE KEY-----'
        severity: critical
      - name: aws_access_key
        pattern: '\bAKIA[0-9A-Z]{16}\b'
        severity: critical
      - name: github_token
        pattern: '\bgh[pousr]_[A-Za-z0-9]{36}\b'
        severity: critical
`;

const formatBudget = (calls: number, dollars: number): string => `
  # Calls, and US dollars with the model's cost, in any one hour.
  velocity:
    max_invocations_per_window: ${calls}
    max_spend_per_window: ${dollars}
    window_secs: 3600
`;

const UNATTENDED = `
  # Read anywhere, and write only here.
  path_allowlist:
    enabled: true
    read:
      - "**"
    write:
      - "./**"
      - "/tmp/**"
      - "/private/tmp/**"

  # The only hosts that a command or a tool may reach. They need no question.
  egress:
    allow:
      - localhost
      - 127.0.0.1
      - github.com
      - "**.github.com"
      - "**.githubusercontent.com"
    default: block

  human_in_loop:
    # A question is denied after five minutes, and the turn goes on.
    timeout_seconds: 300
    on_timeout: deny
`;

const READ_ONLY = `
  # Every tool that is not listed is denied.
  tool_access:
    allow:
      - read
      - list
      - grep
      - glob
    default: block
`;

const PRESETS: Readonly<Record<string, readonly [about: string, ...rules: string[]]>> = {
  careful: ['The usual questions, with secrets and the worst commands out of reach.', LIMITS, formatBudget(1000, 20)],
  unattended: [
    'For work with nobody watching: commands run in the sandbox, and no question waits for long.',
    LIMITS,
    UNATTENDED,
    formatBudget(600, 10),
  ],
  'read-only': ['The agent can look, and cannot change or run anything.', READ_ONLY],
};

export const PRESET_NAMES: readonly string[] = Object.keys(PRESETS);

export function presetText(name: string): string | undefined {
  const [about, ...rules] = (PRESET_NAMES.includes(name) && PRESETS[name]) || [];
  return about && formatHeader(name, about) + rules.join('');
}
