// Turns what an MCP tool returned into a result: text bounded like a command's, and images as images.

import { redact } from '@belay/workspace';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { ToolResult } from '../agent.ts';
import { type Image, imageOf } from '../images/image.ts';
import { Output } from '../tools/output.ts';
import { counted, failure, type ToolContext } from '../tools/tool.ts';

const MAX_IMAGES = 4;

export async function resultOf(
  { content, structuredContent, isError }: CallToolResult,
  context: ToolContext,
): Promise<ToolResult> {
  const images: Image[] = [];
  const parts: string[] = [];
  for (const block of content)
    parts.push(await textOf(block, (data, name) => keep(data, name, images, context.signal)));
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text')) {
    parts.push(JSON.stringify(structuredContent));
  }
  const output = new Output({ ...context, output: () => {} });
  output.add(Buffer.from(redact(parts.join('\n'), context.settings)));
  const text = output.end() || '[No output.]';
  output.close();
  if (isError) return { status: 'failed', text, images };
  const summary = images.length > 0 ? counted(images.length, 'image') : counted(text.split('\n').length, 'line');
  return { status: 'ok', text, summary, images };
}

async function textOf(block: ContentBlock, binary: (base64: string, name: string) => Promise<string>): Promise<string> {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : binary(block.resource.blob, block.resource.uri);
    default:
      return binary(block.data, block.mimeType);
  }
}

/** Keeps data that is an image which a model can be shown, and says what became of it. */
async function keep(base64: string, name: string, images: Image[], signal: AbortSignal): Promise<string> {
  if (images.length === MAX_IMAGES) return `[${name} is left out: a result holds ${MAX_IMAGES} images.]`;
  try {
    const image = await imageOf(Buffer.from(base64, 'base64'), name, signal);
    if (!image) return `[${name} is left out: it is not text, PNG, JPEG, GIF or WebP.]`;
    images.push(image);
    return `[${image.type}]`;
  } catch (error) {
    return `[${failure(error).text}]`;
  }
}
