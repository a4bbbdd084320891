// Turns memos into the messages that pi-ai sends, with a result after every call.
import type {
  Api,
  AssistantMessage,
  ImageContent,
  Model as Listing,
  Message,
  TextContent,
} from '@earendil-works/pi-ai';
import type { ToolResult } from '../agent.ts';
import { type Recalled, textOf } from '../context/history.ts';
import type { Image } from '../images/image.ts';
import { callsOf, type Step } from '../step.ts';

const NOT_RUN: ToolResult = { status: 'stopped', text: 'Not run: the turn ended before this call.' };
const CUT = 'Your reply was cut off there. Unless the person now says otherwise, go on from that point.';

export function toMessages(memos: readonly Recalled[], listing: Listing<Api>): Message[] {
  const results = new Map(memos.flatMap((memo) => (memo.kind === 'result' ? [[memo.call, memo.result]] : [])));
  const origin = { api: listing.api, provider: listing.provider, model: listing.id };
  const usedIds = new Set<string>();
  return memos.flatMap((memo): Message[] => {
    switch (memo.kind) {
      case 'prompt':
        return [user(textOf(memo), memo.images)];
      case 'summary':
        return [user(remark(`This summary stands for the conversation before this point.\n\n${memo.text}`))];
      case 'aside':
        return [user(remark(memo.text))];
      case 'cut':
        return memo.text.trim() ? [assistant(origin, [{ type: 'text', text: memo.text }]), user(remark(CUT))] : [];
      case 'step':
        return stepMessages(memo.step, results, origin, usedIds);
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
  // A provider ties its signatures to its own ids. Another may refuse those ids, and any may refuse to see one twice.
  const own = step.origin.provider === now.provider && step.origin.model === now.model;
  const calls = callsOf(step).map((call) => {
    // In OpenAI's Responses API the call's id is followed by that of its item.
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

/** A command's output cannot close the tag, and so pass for the person's words. */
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
    // The schema says `unknown` of arguments that have been through JSON.
    content: content as AssistantMessage['content'],
    usage: { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } },
    stopReason: content.some((block) => block.type === 'toolCall') ? 'toolUse' : 'stop',
    timestamp: 0,
  };
}
