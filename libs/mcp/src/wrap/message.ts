// The parts of a JSON-RPC message that the wrapper reads. All other fields are forwarded unchanged.
import { isObject } from '@belay/agent/mcp';

export type Fields = Readonly<Record<string, unknown>>;

export interface Message {
  readonly jsonrpc: '2.0';
  readonly id?: unknown;
  readonly method?: string;
  readonly params?: Fields;
  readonly result?: Fields;
  readonly error?: { readonly code: number; readonly message: string };
}

export const CANCELLED = 'notifications/cancelled';
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const NOT_A_MESSAGE = 'Send one JSON-RPC message at a time, as a JSON object.';

/** Undefined unless the text is a single message. A batch is rejected, since it could hide a call from the guard. */
export function parseMessage(text: string): Message | undefined {
  try {
    const value = JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
    const wellFormed = isObject(value) && (value.method === undefined || typeof value.method === 'string');
    return wellFormed && value.jsonrpc === '2.0' ? (value as unknown as Message) : undefined;
  } catch {
    return undefined;
  }
}

/** A JSON reviver that keeps large integers exact. A 64-bit id in a call's arguments would otherwise be rounded. */
function keepDigits(_key: string, value: unknown, context?: { source: string }): unknown {
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  return context && Number.isInteger(value) && !Number.isSafeInteger(value) ? rawJSON(context.source) : value;
}

export const asFields = (value: unknown): Fields => (isObject(value) ? value : {});

/** Turns a request id into a map key that distinguishes the id 1 from the id "1". */
export const idToKey = (id: unknown): string => JSON.stringify(id);

export const metaKey = (name: string): string => `io.modelcontextprotocol/${name}`;

export const readMeta = ({ params }: Message, name: string): unknown => asFields(params?._meta)[metaKey(name)];

/** Since MCP 2026-07-28 there is no `initialize`. Each request describes its client, and servers send no requests. */
export const isStateless = (request: Message): boolean => readMeta(request, 'protocolVersion') !== undefined;

export const errorResponse = (id: unknown, code: number, message: string): Message => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
});

export const cancelNotification = (requestId: unknown): Message => ({
  jsonrpc: '2.0',
  method: CANCELLED,
  params: { requestId },
});
