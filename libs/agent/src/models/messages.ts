// Converts the history to pi-ai's messages, making sure that every tool call is followed by a result.
import type {
  Api,
  AssistantMessage,
  ImageContent,
  Model as Listing,
  Message,
  TextContent,
} from '@earendil-works/pi-ai';
import type { ToolResult } from '../agent.ts';
import { type ContextItem, itemText } from '../context/history.ts';
import type { Image } from '../images/image.ts';
import { listCalls, type Step } from '../step.ts';

const NOT_RUN: ToolResult = { status: 'stopped', text: 'Not run: the turn ended before this call.' };
const CUT = 'Your reply was cut off there. Unless the person now says otherwise, go on from that point.';

export function toMessages(items: readonly ContextItem[], listing: Listing<Api>): Message[] {
  const results = new Map(items.flatMap((item) => (item.kind === 'result' ? [[item.call, item.result]] : [])));
  const origin = { api: listing.api, provider: listing.provider, model: listing.id };
  const usedIds = new Set<string>();
  return items.flatMap((item): Message[] => {
    switch (item.kind) {
      case 'prompt':
        return [user(itemText(item), item.images)];
      case 'summary':
        return [user(remark(`This summary stands for the conversation before this point.\n\n${item.text}`))];
      case 'aside':
        return [user(remark(item.text))];
      case 'cut':
        return item.text.trim() ? [assistant(origin, [{ type: 'text', text: item.text }]), user(remark(CUT))] : [];
      case 'step':
        return stepMessages(item.step, results, origin, usedIds);
      default:
        return [];
    }
  });
}

function stepMessages(
  step: Step,
  results: ReadonlyMap<string, ToolResult>,
  now: Step['origin'],
  usedIds: Set<string>,
): Message[] {
  // A provider's signatures depend on its own call ids. Another provider may reject those, and any may reject a repeat.
  const own = step.origin.provider === now.provider && step.origin.model === now.model;
  const calls = listCalls(step).map((call) => {
    // In OpenAI's Responses API, the id has the form `callId|itemId`.
    const [given = ''] = call.block.id.split('|');
    const sentId = own && given && !usedIds.has(given) ? call.block.id : call.id;
    if (own) usedIds.add(given);
    return { ...call, sentId };
  });
  const content = step.content.map((block) => {
    const call = calls.find((each) => each.block === block);
    return call ? { ...block, id: call.sentId } : block;
  });
  const answers = calls.map(({ id, block, sentId }): Message => {
    const { status, text, images } = results.get(id) ?? NOT_RUN;
    return {
      role: 'toolResult',
      toolCallId: sentId,
      toolName: block.name,
      content: parts(text || `(${status})`, images),
      isError: status !== 'ok',
      timestamp: 0,
    };
  });
  return [assistant(step.origin, content), ...answers];
}

/** The closing tag is escaped, so that a command's output cannot pose as the user's words. */
function remark(text: string): string {
  return `<belay>${text.replace(/<(?=\/belay)/gi, '&lt;')}</belay>`;
}

function user(text: string, images: readonly Image[] = []): Message {
  return { role: 'user', content: images.length > 0 ? parts(text, images) : text, timestamp: 0 };
}

function parts(text: string, images: readonly Image[] = []): (TextContent | ImageContent)[] {
  const pictures = images.map(({ type, base64 }): ImageContent => ({ type: 'image', mimeType: type, data: base64 }));
  return [{ type: 'text', text }, ...pictures];
}

function assistant(origin: Step['origin'], content: Step['content']): AssistantMessage {
  const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return {
    role: 'assistant',
    ...origin,
    // The schema types the arguments as `unknown`, but they came from JSON.
    content: content as AssistantMessage['content'],
    usage: { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } },
    stopReason: content.some((block) => block.type === 'toolCall') ? 'toolUse' : 'stop',
    timestamp: 0,
  };
}
