// An MCP server that sends exactly what a JSON file gives it, including what the SDK would refuse to send.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const {
  instructions,
  tools,
  nextCursor,
  results = {},
  errors = {},
} = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answers: Record<string, () => unknown> = {
    initialize: () => ({
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'loose', version: '1' },
      instructions,
    }),
    'tools/list': () => ({ tools, nextCursor }),
    'tools/call': () => results[params.name] ?? { content: [{ type: 'text', text: JSON.stringify(params.arguments) }] },
  };
  const error = errors[params?.name];
  const answer = error ? { error } : { result: answers[method]?.() ?? {} };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
