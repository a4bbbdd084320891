// The examples at the end of each command's `--help`. A test parses every one.
import type { Command } from 'commander';

export const EXAMPLES: Readonly<Record<string, readonly string[]>> = {
  belay: ['belay', "belay 'why does the build fail?'", 'belay --host devbox:code/app', 'belay board', 'belay help ssh'],
  chat: [
    'belay chat --new --model ollama/qwen3',
    "belay chat --mode plan --once 'how would you add retries?'",
    'belay chat --at otter-lamp-42:code/app',
    "belay chat --attach crash.log --once 'what went wrong?'",
    'git diff | belay chat --new --once - --json',
    "belay chat --once 'run the tests' --yes --events",
  ],
  board: ['belay board', 'belay board --json'],
  start: ["belay start 'fix the flaky test' --worktree", "belay start 'update the docs' --host devbox:code/app"],
  wait: ['belay wait 3f9a', 'belay wait 3f9a --events'],
  acp: ['belay acp', 'belay acp --host devbox:code/app --mode ask'],
  answer: [
    'belay answer 3f9a allow',
    "belay answer 3f9a deny --reason 'use pnpm'",
    "belay answer 3f9a Postgres 'auth, search'",
  ],
  stop: ['belay stop 3f9a', 'belay stop 3f9a --at otter-lamp-42'],
  resume: ['belay resume', 'belay resume --host devbox'],
  import: ['belay import --agent claude', 'belay import --agent codex 019a --host devbox:code/app'],
  ls: ['belay ls', 'belay ls --at otter-lamp-42 --json'],
  grants: ['belay grants', 'belay grants --host devbox --json'],
  'grants revoke': ['belay grants revoke 2'],
  export: ['belay export > conversation.md', 'belay export 3f9a --json'],
  move: ['belay move 3f9a --to-host devbox', 'belay move 3f9a --at otter-lamp-42 --to-here'],
  diff: ['belay diff 3f9a', 'belay diff 3f9a --host devbox | git apply'],
  apply: [
    'belay apply 3f9a',
    'belay apply 3f9a --at devbox',
    'belay apply 3f9a --markers --yes',
    'belay apply 3f9a --undo',
  ],
  share: ['belay share 3f9a', 'belay share 3f9a --for 2h --host devbox', 'belay share 3f9a --end'],
  watch: ["belay watch 'https://relay.example.com/#watch/...' --name reviewer"],
  rm: ['belay rm 3f9a', 'belay rm 3f9a --worktree remove', 'belay rm 3f9a --host devbox'],

  machines: ['belay machines', 'belay machines --json'],
  'machines add': ['belay machines add --host dev@devbox', 'belay machines add --at otter-lamp-42'],
  'machines rename': ['belay machines rename otter-lamp-42 studio'],
  'machines forget': ['belay machines forget studio'],
  serve: ['belay serve --relay https://relay.example.com', 'belay serve --detach', 'belay serve --install'],
  forward: ['belay forward 5173 --host devbox', 'belay forward 15432:5432 --at otter-lamp-42'],
  pair: ['belay pair'],
  devices: ['belay devices', 'belay devices --json'],
  'devices revoke': ['belay devices revoke old-laptop', 'belay devices revoke guest:reviewer'],
  relay: ['belay relay', 'BELAY_RELAY_TOKEN=... belay relay --listen 0.0.0.0:8787', 'belay relay deploy'],
  'relay deploy': ['belay relay deploy --dry-run', 'belay relay deploy', 'belay relay deploy --new-token'],
  'relay release': ['belay relay release otter-lamp-42'],

  link: ["echo 'the build is green' | belay link send devbox", 'belay link inbox'],
  'link send': ['belay link send otter-lamp-42 --file plan.md', 'echo done | belay link send devbox --reply-to 3f9a'],
  'link inbox': [
    'belay link inbox --unread',
    'belay link inbox --from devbox',
    'belay link inbox --wait --json',
    'belay link inbox --host devbox',
  ],
  'link read': ['belay link read 3f9a'],
  'link outbox': ['belay link outbox --limit 5'],
  'link retry': ['belay link retry --all', 'belay link retry 3f9a --to devbox'],

  policy: ['belay policy init', "belay policy check bash 'git push'"],
  'policy init': ['belay policy init', 'belay policy init read-only --workspace'],
  'policy add': [
    "belay policy add forbidden_paths '**/secrets/**'",
    String.raw`belay policy add shell_commands 'git\s+push'`,
    'belay policy add tool_access.block bash',
    'belay policy add egress.allow api.example.com',
    'belay policy add velocity.max_spend_per_window 5',
    String.raw`belay policy add secret_patterns slack_token 'xox[bp]-\w+'`,
  ],
  'policy lint': ['belay policy lint', 'belay policy lint team.yaml --json'],
  'policy check': [
    "belay policy check bash 'git push --force'",
    'belay policy check read ~/.ssh/config',
    "belay policy check write notes.txt --content 'hello'",
    'belay policy check fetch https://example.com',
  ],
  'policy deploy': [
    'belay policy deploy team.yaml --dry-run',
    'belay policy deploy team.yaml',
    'belay policy deploy team.yaml --host devbox',
  ],
  replay: ['belay replay 1h', 'belay replay --json > receipts.jsonl', 'belay replay --file receipts.jsonl'],
  login: ['belay login anthropic', 'belay login openai --host devbox'],
  doctor: ['belay doctor', 'belay doctor --host devbox'],

  mcp: ['belay mcp add docs https://mcp.example.com/mcp', 'belay mcp list'],
  'mcp add': [
    'belay mcp add tickets -e TEAM=web -- node tickets.js',
    "belay mcp add docs https://mcp.example.com/mcp -H 'Authorization: Bearer ...'",
  ],
  'mcp list': ['belay mcp list --json'],
  'mcp login': ['belay mcp login docs'],
  'mcp logout': ['belay mcp logout docs'],
  'mcp remove': ['belay mcp remove docs'],
  'mcp wrap': ['belay mcp wrap -- node tickets.js', 'belay mcp wrap --name tickets --http -- node tickets.js'],

  status: ['belay status', 'belay status --json', 'belay status --at otter-lamp-42'],
  engine: ['belay engine status', 'belay engine stop'],
  'engine status': ['belay engine status --json'],
  'engine stop': ['belay engine stop'],
  demo: ['belay demo'],
  help: ['belay help', 'belay help self-hosting', 'belay help link send'],
  version: ['belay version'],
  completion: [
    'eval "$(belay completion bash)"    # in ~/.bashrc',
    'eval "$(belay completion zsh)"     # in ~/.zshrc, after compinit',
    'belay completion fish | source     # in ~/.config/fish/config.fish',
  ],
};

export function addExamples(command: Command, path: readonly string[] = []): void {
  const lines = EXAMPLES[path.join(' ') || command.name()];
  if (lines) command.addHelpText('after', `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  for (const child of command.commands) addExamples(child, [...path, child.name()]);
}
