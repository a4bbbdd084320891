// A script that pairs and echoes a frame through a relay. Tests run it on another runtime or in another environment.
import { loadKeys, pair, relayTransport, serveRelay } from '@belay/transports/relay';
import { systemClock as clock, type Pipe } from '@belay/wire';

const [relay = '', home = ''] = process.argv.slice(2);
const keys = await loadKeys(home);
const up = Promise.withResolvers<void>();
const uplink = serveRelay({
  relay,
  token: 'token',
  keys,
  clock,
  devices: {
    find: (id) => ({ id, name: 'self', revoked: false }),
    add: (id, name) => ({ id, name }),
    touch(): void {},
  },
  accept(_, open): void {
    const echo: Pipe = open({ frame: (frame) => echo.send(frame), ended(): void {} });
  },
  report: (event) => (event.type === 'down' ? up.reject(event.why) : up.resolve()),
});
await up.promise;

const nobody = { relay, name: 'nobody-here-1', keys, deviceName: '', askCode: async () => '' };
await pair(nobody).catch((why) => console.log(why.code));

const machine = await pair({ relay, name: uplink.name, keys, deviceName: '', askCode: async () => uplink.mintCode() });
const echoed = Promise.withResolvers<Uint8Array>();
const pipe = relayTransport({ machine, keys, clock }).dial({ frame: echoed.resolve, ended: echoed.reject });
pipe.send(new TextEncoder().encode('there and back'));
console.log(new TextDecoder().decode(await echoed.promise));
pipe.close();
await uplink.close();
