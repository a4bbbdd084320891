// The name that is inferred for a registered server. Two servers with the same name would replace each other.
import { expect, test } from 'vitest';
import { findRegisteredName } from './register.ts';

test.for([
  ['npx -y @modelcontextprotocol/server-github@latest', 'server-github'],
  ['node /opt/tracker/dist/index.js', 'tracker'],
  ['python3 main.py', 'app'],
  ['docker run -i --rm -e TOKEN example.test/team/db:1.2', 'db'],
  ['uv run --with mcp weather.py', 'weather'],
] as const)('%s is called %s', ([command, name]) => {
  expect(findRegisteredName(command.split(' '), '/home/app')).toBe(name);
});
