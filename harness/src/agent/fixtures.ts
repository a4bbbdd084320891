import type { Server, Socket } from 'node:net';
import { builtInAgent } from '@belay/agent';
import { test as base, onTestFinished } from 'vitest';
import { listenOnLoopback } from '../loopback.ts';
import { type ModelRequest, type ScriptedModel, startModel } from '../model.ts';
import { Conversation } from './conversation.ts';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

export const test = base.extend<{ model: ScriptedModel; chat: Conversation }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    await model.close();
  },
  chat: async ({ model }, use) => {
    const chat = new Conversation(builtInAgent(), model.settings);
    await use(chat);
    chat.remove();
  },
});

/** The content of each message in a request, apart from the system prompt. */
export const contents = (request: ModelRequest | undefined): unknown[] =>
  request?.messages.slice(1).map(({ content }) => content) ?? [];

/** Listens on loopback until the test ends, and resolves with the port. */
export async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return listenOnLoopback(server);
}
