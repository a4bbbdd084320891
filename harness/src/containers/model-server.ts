// The program that serves the scripted model inside a container. `model.ts` controls it over HTTP.
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { startModel } from '../model.ts';
import { MODEL_PORT, PAUSE } from './model.ts';

async function serve(): Promise<void> {
  const model = await startModel();
  const resumes = new EventEmitter();
  let permits = 0;

  async function complete(path: string, body: string, response: ServerResponse): Promise<void> {
    const reply = await fetch(model.url + path, { method: 'POST', body });
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' });
    for await (const line of createInterface(Readable.from(reply.body ?? []))) {
      if (line === '') continue;
      response.write(`${line.replace(PAUSE, '')}\n\n`);
      if (!line.includes(PAUSE)) continue;
      while (permits === 0) await once(resumes, 'resume');
      permits--;
    }
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request);
    if (request.url === '/script') {
      const { prompt, steps } = JSON.parse(body);
      model.script(prompt, steps);
    } else if (request.url === '/resume') {
      permits++;
      resumes.emit('resume');
    } else if (request.url === '/requests') response.write(JSON.stringify(model.requests()));
    else await complete(request.url ?? '', body, response);
    response.end();
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => {
      console.error(error);
      response.destroy();
    });
  });
  server.listen(MODEL_PORT, '127.0.0.1', () => console.log('listening'));
}

await serve();
