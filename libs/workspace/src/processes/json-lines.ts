// MCP on a byte stream: a JSON message on each line.

export const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
export const TOO_LONG = 'a message was over the limit of 16 MiB';

const NEWLINE = 0x0a;

/** The lines that are not blank. Throws at one that is over the limit. */
export async function* readLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let pieces: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      pieces.push(chunk.subarray(start, end));
      length += end - start;
      start = end;
      if (length > MAX_MESSAGE_BYTES) throw new Error(TOO_LONG);
      if (chunk[end - 1] !== NEWLINE) break;
      const line = Buffer.concat(pieces).toString().trim();
      pieces = [];
      length = 0;
      if (line) yield line;
    }
  }
}

/** Undefined for what is not JSON, such as the banner that a careless server prints. */
export function parseJsonLine(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
