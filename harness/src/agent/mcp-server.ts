// An MCP server for cases that the reference server lacks: it can crash, hang, ignore SIGTERM, and speak either version
// of the protocol.
import { writeFileSync } from 'node:fs';
import { acceptedContent, type CallToolResult, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const textResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });

export function createTestServer(): McpServer {
  const server = new McpServer({ name: 'test', version: '1' });
  server.registerTool('pid', {}, () => textResult(String(process.pid)));
  const repeat = { inputSchema: z.object({ text: z.string(), times: z.int() }) };
  server.registerTool('text.repeat', repeat, ({ text, times }) => textResult(text.repeat(times)));
  server.registerTool('crash', {}, () => {
    console.error('Error: out of rope\n    at crash');
    process.exit(3);
  });
  server.registerTool('hang', {}, async ({ mcpReq: { signal, notify, _meta } }) => {
    const cancelled = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const params = { progressToken: _meta?.progressToken ?? 0, progress: 1, message: 'hanging' };
    await notify({ method: 'notifications/progress', params });
    await cancelled;
    if (import.meta.main) writeFileSync('cancelled', '');
    return textResult('cancelled');
  });
  server.registerTool('greet', {}, ({ mcpReq: { inputResponses } }) => {
    const requestedSchema = z.object({ name: z.string() });
    const given = acceptedContent(inputResponses, 'who', requestedSchema);
    if (given) return textResult(`Hello, ${given.name}`);
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } });
  });
  server.registerTool('grow', {}, () => {
    server.registerTool('grown', {}, () => textResult('new'));
    return textResult('grew');
  });
  return server;
}

if (import.meta.main) {
  if (process.argv.includes('stubborn')) {
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
  }
  console.log('a banner, which is not a message');
  serveStdio(createTestServer, { legacy: process.argv.includes('stateless') ? 'reject' : 'serve' });
}
