// A program that forwards connections between ports in the sandbox's network and Unix sockets outside it. It runs
// outside the sandbox's process table, where no command can see or signal it. Each line of stdin starts one forward.
import { connect, createServer } from 'node:net';
import { splice, tryListen } from '../network/splice.ts';

export type Address = { readonly path: string } | { readonly host: string; readonly port: number };

let buffered = '';
for await (const text of process.stdin.setEncoding('utf8')) {
  const lines = (buffered + text).split('\n');
  buffered = lines.pop() ?? '';
  for (const line of lines) {
    const [from, to]: [Address, Address] = JSON.parse(line);
    const options = { allowHalfOpen: true, noDelay: true };
    const server = createServer(options, (socket) => splice(socket, connect({ ...to, ...options })));
    process.stdout.write((await tryListen(server, from)) ? 'y' : 'n');
  }
}
process.exit();
