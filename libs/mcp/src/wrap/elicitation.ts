// Converts the guard's question to an MCP elicitation, and the client's reply to an answer.
import { isObject } from '@belay/agent/mcp';
import { sanitize } from '@belay/client';
import type { Answer, Question } from '@belay/guard';
import { asFields, type Fields, isStateless, type Message, readMeta } from './message.ts';

export interface ClientInfo {
  readonly name: string;
  readonly canAsk: boolean;
}

/** Reads the client's name and capabilities from `initialize`, or from any stateless request. */
export function readClientInfo(request: Message): ClientInfo {
  const [info, capabilities] = isStateless(request)
    ? [readMeta(request, 'clientInfo'), readMeta(request, 'clientCapabilities')]
    : [request.params?.clientInfo, request.params?.capabilities];
  const { elicitation } = asFields(capabilities);
  const canAsk = isObject(elicitation) && ('form' in elicitation || !('url' in elicitation));
  return { name: String(asFields(info).name ?? 'MCP client').slice(0, 64), canAsk };
}

/** The form has one field, because some clients accept an empty form without showing it. */
export function toElicitation(tool: string, { title, subject }: Question): { method: string; params: Fields } {
  const allow = { type: 'boolean', title: 'Allow this call', default: false };
  return {
    method: 'elicitation/create',
    params: {
      message: sanitize(`belay: ${title}\n${tool} ${subject}`),
      requestedSchema: { type: 'object', properties: { allow }, required: ['allow'] },
    },
  };
}

/** Undefined if the client did not ask the user. */
export function parseAnswer(reply: unknown, { name }: ClientInfo): Answer | undefined {
  const { action, content } = asFields(reply);
  if (action === undefined) return undefined;
  const allowed = action === 'accept' && asFields(content).allow === true;
  return { choice: allowed ? 'allow' : 'deny', device: { id: 'mcp', name } };
}
