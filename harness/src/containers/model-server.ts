// The program that serves the scripted model inside a container. `model.ts` controls it over HTTP.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { startModel } from '../model.ts';
import { createReplyPauser } from '../pausing-proxy.ts';
import { MODEL_PORT } from './model.ts';

const model = await startModel();
const pauser = createReplyPauser(model.url);

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.url === '/script') {
    const { prompt, steps } = JSON.parse(await text(request));
    model.script(prompt, steps);
  } else if (request.url === '/resume') pauser.resumeOnce();
  else if (request.url === '/requests') response.write(JSON.stringify(model.requests()));
  else return pauser.forward(request, response);
  response.end();
}

const server = createServer((request, response) => {
  answer(request, response).catch((error) => {
    console.error(error);
    response.destroy();
  });
});
server.listen(MODEL_PORT, '127.0.0.1', () => console.log('listening'));
