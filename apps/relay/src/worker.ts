// The relay as a Cloudflare Worker: the Hono app routes each request to the Durable Object for its machine name.
import { relayApp } from '@belay/relay';
import { JOIN_HEADER, RoomObject } from './room-object.ts';

export { RoomObject };

interface Env {
  readonly ROOMS: DurableObjectNamespace<RoomObject>;
  /** The built browser page. It is optional in a self-hosted workerd. */
  readonly PAGE?: Fetcher;
  readonly BELAY_RELAY_TOKEN?: string;
  /** Set to `true` if workerd listens only on loopback, which a Worker cannot detect. */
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
      joinRoom: (join) =>
        env.ROOMS.getByName(join.name).fetch('https://room/', {
          headers: { upgrade: 'websocket', [JOIN_HEADER]: encodeURIComponent(JSON.stringify(join)) },
        }),
    }),
} satisfies ExportedHandler<Env>;
