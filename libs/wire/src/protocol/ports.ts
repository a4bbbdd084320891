// Schemas for forwarding a port. All the TCP connections to one port share one stream.
import * as z from 'zod/mini';
import type { MessageOf } from '../connection/message.ts';
import { bytes, nothing } from './fields.ts';

export const MAX_PORT = 65_535;

export const portRequests = {
  forward: z.object({
    /** On the loopback of the engine's machine. */
    port: z.int().check(z.gte(1), z.lte(MAX_PORT)),
    /** Without this, 127.0.0.1 is tried first. */
    host: z.optional(z.literal('::1')),
    /** The workspace whose policy applies. */
    dir: z.optional(z.string()),
  }),
};

export const portMessages = {
  /** The engine has accepted the request. A device need not wait for this before it sends. */
  forwarding: nothing,
  /** What the connections have to say, in either direction. */
  segments: z.object({ data: bytes }),
};
export type PortMessage = MessageOf<typeof portMessages>;
