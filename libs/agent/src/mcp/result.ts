// Turns what an MCP tool returned into a result: text bounded like a command's, and images as images.
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { ToolResult } from '../agent.ts';
import { type Image, imageOf } from '../images.ts';
import { redactor, secretsIn } from '../secrets.ts';
import { Output } from '../tools/output.ts';
import { counted, failure, type ToolContext } from '../tools/tool.ts';

const MAX_IMAGES = 4;

export function resultOf({ content, structuredContent, isError }: CallToolResult, context: ToolContext): ToolResult {
  const images: Image[] = [];
  const parts = content.map((block) => textOf(block, images));
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text')) {
    parts.push(JSON.stringify(structuredContent));
  }
  const output = new Output({ ...context, output: () => {} });
  output.add(redactor(secretsIn(context.settings)).end(parts.join('\n')));
  output.close();
  const text = output.end() || '[No output.]';
  if (isError) return { status: 'failed', text, images };
  const summary = images.length > 0 ? counted(images.length, 'image') : counted(text.split('\n').length, 'line');
  return { status: 'ok', text, summary, images };
}

function textOf(block: ContentBlock, images: Image[]): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : keep(block.resource.blob, block.resource.uri, images);
    default:
      return keep(block.data, block.mimeType, images);
  }
}

/** Keeps data that is an image which a model can be shown, and says what became of it. */
function keep(base64: string, name: string, images: Image[]): string {
  if (images.length === MAX_IMAGES) return `[${name} is left out: a result holds ${MAX_IMAGES} images.]`;
  try {
    const image = imageOf(Buffer.from(base64, 'base64'), name);
    if (!image) return `[${name} is left out: it is not text, PNG, JPEG, GIF or WebP.]`;
    images.push(image);
    return `[${image.type}]`;
  } catch (error) {
    return `[${failure(error).text}]`;
  }
}
