// Runs the relay as a Node or Deno process. It prints its port in workerd's format, and exits with its parent.
import { startRelay } from '@belay/transports/relay-server';

const [port = '0', folder = '.', page] = process.argv.slice(2);
const { url } = await startRelay({
  host: '127.0.0.1',
  port: Number(port),
  token: process.env.BELAY_RELAY_TOKEN,
  folder,
  page: page || undefined,
});
console.log(JSON.stringify({ event: 'listen', port: Number(new URL(url).port) }));
process.stdin.on('end', () => process.exit()).resume();
