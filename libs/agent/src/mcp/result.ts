// Converts an MCP tool's response to a tool result. Text is limited like a command's output, and images are kept.

import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { redact } from '@belay/workspace';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { ToolResult } from '../agent.ts';
import { type Image, loadImage } from '../images/image.ts';
import { Excerpt } from '../tools/output/excerpt.ts';
import { toOverflow } from '../tools/output/overflow-file.ts';
import { counted, failedResult, type ToolContext } from '../tools/tool.ts';

const MAX_IMAGES = 4;

export async function toToolResult(
  { content, structuredContent, isError }: CallToolResult,
  context: ToolContext,
): Promise<ToolResult> {
  const images: Image[] = [];
  const parts: string[] = [];
  for (const block of content)
    parts.push(await blockText(block, (data, name) => collectImage(data, name, images, context.signal)));
  if (structuredContent !== undefined && !parts.some((part) => isJsonOf(part, structuredContent))) {
    parts.push(JSON.stringify(structuredContent));
  }
  const output = new Excerpt(toOverflow(context));
  output.add(redact(parts.join('\n'), context.settings));
  const text = output.end() || '[No output.]';
  if (isError) return { status: 'failed', text, images };
  const summary = images.length > 0 ? counted(images.length, 'image') : counted(text.split('\n').length, 'line');
  return { status: 'ok', text, summary, images };
}

/** An error response often has its real cause in `data`. */
export function toErrorResult(error: unknown, context: ToolContext): Promise<ToolResult> {
  const { data } = error as { data?: unknown };
  const details = data === undefined || data === null ? [] : [typeof data === 'string' ? data : JSON.stringify(data)];
  const text = [failedResult(error).text, ...details].join('\n');
  return toToolResult({ content: [{ type: 'text', text }], isError: true }, context);
}

/** Servers often repeat their structured content as text. */
function isJsonOf(text: string, value: unknown): boolean {
  try {
    return (
      isDeepStrictEqual(value, { content: text }) ||
      isDeepStrictEqual(value, { result: text }) ||
      isDeepStrictEqual(JSON.parse(text), value)
    );
  } catch {
    return false;
  }
}

export async function blockText(
  block: ContentBlock,
  binary: (base64: string, name: string) => Promise<string>,
): Promise<string> {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `[${block.name}: ${block.uri}]${block.description ? ` ${block.description}` : ''}`;
    case 'resource':
      if ('text' in block.resource) return block.resource.text;
      return decodeText(block.resource.blob) ?? binary(block.resource.blob, block.resource.uri);
    default:
      return binary(block.data, block.mimeType);
  }
}

/** Servers also send text files as blobs. */
function decodeText(base64: string): string | undefined {
  const bytes = Buffer.from(base64, 'base64');
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** Adds the data to `images` if a model can be shown it, and returns the text that goes in its place. */
async function collectImage(base64: string, name: string, images: Image[], signal: AbortSignal): Promise<string> {
  if (images.length === MAX_IMAGES) return `[${name} is left out: a result holds ${MAX_IMAGES} images.]`;
  try {
    const image = await loadImage(Buffer.from(base64, 'base64'), name, signal);
    if (!image) return `[${name} is left out: it is not text, PNG, JPEG, GIF or WebP.]`;
    images.push(image);
    return `[${image.type}]`;
  } catch (error) {
    return `[${failedResult(error).text}]`;
  }
}
