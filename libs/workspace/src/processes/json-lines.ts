// Reads one JSON message a line from a byte stream, as MCP and ACP send them.

export const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
export const MESSAGE_TOO_LONG = 'a message was over the limit of 16 MiB';

const NEWLINE = 0x0a;

/** Yields the lines that are not blank. Throws at a line that is over the size limit. */
export async function* readLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let pieces: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      pieces.push(chunk.subarray(start, end));
      length += end - start;
      start = end;
      if (length > MAX_MESSAGE_BYTES) throw new Error(MESSAGE_TOO_LONG);
      if (chunk[end - 1] !== NEWLINE) break;
      const line = Buffer.concat(pieces).toString().trim();
      pieces = [];
      length = 0;
      if (line) yield line;
    }
  }
}

/** Undefined if the text is not JSON, such as a banner that a server prints on stdout. */
export function parseJsonLine(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
