// One of an MCP server's tools, as a tool of the agent's.
import { messageOf } from '@belay/wire';
import { redact } from '@belay/workspace';
import type { Tool as Offer } from '@modelcontextprotocol/client';
import type { ToolResult } from '../agent.ts';
import { type Tool, type ToolContext, ToolFailure } from '../tools/tool.ts';
import type { McpConnection } from './link.ts';
import { digestOf } from './pool.ts';
import { resultOf } from './result.ts';

/** The strictest provider's rule for a name. */
const MAX_NAME = 64;
const MAX_DESCRIPTION = 4000;
const MAX_PROGRESS = 64 * 1024;

export function toolOf(server: string, offer: Offer, connect: () => Promise<McpConnection>): Tool {
  const { $schema: _dialect, ...schema } = offer.inputSchema;
  return {
    name: nameOf(`${server}__${offer.name}`),
    description: (offer.description ?? offer.title ?? offer.name).slice(0, MAX_DESCRIPTION).toWellFormed(),
    parameters: { properties: {}, ...schema },
    plan: async (args, context) => ({
      subject: Object.keys(args).length > 0 ? JSON.stringify(args) : '',
      action: { kind: 'external', name: offer.name, args },
      async run(): Promise<ToolResult> {
        const link = await unlessStopped(connect(), context.signal).catch((error) => {
          throw new ToolFailure(`The MCP server ${server} did not start (${messageOf(error)}), so nothing ran.`);
        });
        try {
          return resultOf(await link.call(offer.name, args, context.signal, progressTo(context)), context);
        } catch (error) {
          if (context.signal.aborted || !link.ending) throw error;
          const text = `The MCP server ${server} was lost during this call (${link.ending}), which may have run.`;
          return { status: 'unknown', text };
        }
      },
    }),
  };
}

/** Rejects at a stop, and leaves the work to go on. */
export function unlessStopped<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** A name that has to be changed gets a digest, so that two never become one. */
function nameOf(wanted: string): string {
  const safe = wanted.replace(/[^\w-]/g, '_').replace(/^[\d-]/, '_$&');
  return safe === wanted && safe.length <= MAX_NAME
    ? safe
    : `${safe.slice(0, MAX_NAME - 7)}_${digestOf(wanted).slice(0, 6)}`;
}

function progressTo(context: ToolContext): (text: string) => void {
  let shown = 0;
  return (text) => {
    shown += text.length + 1;
    if (shown <= MAX_PROGRESS) context.output(redact(`${text}\n`, context.settings));
  };
}
