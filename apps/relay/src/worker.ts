// The relay as a Cloudflare Worker: the app at the door, and a Durable Object for each name.
import { relayApp } from '@belay/relay';
import { ARRIVAL_HEADER, RoomObject } from './room-object.ts';

export { RoomObject };

interface Env {
  readonly ROOMS: DurableObjectNamespace<RoomObject>;
  /** The built browser page. A workerd of your own may do without. */
  readonly PAGE?: Fetcher;
  readonly BELAY_RELAY_TOKEN?: string;
  /** `true` in a workerd that listens on loopback alone, which a Worker cannot find out for itself. */
  readonly BELAY_RELAY_LOOPBACK?: string;
}

const app = relayApp();

export default {
  fetch: (request, env) =>
    app.fetch(request, {
      token: env.BELAY_RELAY_TOKEN,
      loopback: env.BELAY_RELAY_LOOPBACK === 'true',
      page: async (path) => {
        const file = await env.PAGE?.fetch(`https://page${path}`);
        return file?.ok ? file.arrayBuffer() : undefined;
      },
      enter: (arrival) =>
        env.ROOMS.getByName(arrival.name).fetch('https://room/', {
          headers: { upgrade: 'websocket', [ARRIVAL_HEADER]: encodeURIComponent(JSON.stringify(arrival)) },
        }),
    }),
} satisfies ExportedHandler<Env>;
