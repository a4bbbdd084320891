// Records every byte that reaches or leaves the relay, as the relay's operator could.
import { RELAY_PORT, type Relay } from './relay.ts';

const PORT = RELAY_PORT + 1;
const HEAD_END = '\r\n\r\n';

export interface Wiretap {
  /** The address that reaches the relay through the tap. */
  readonly url: string;
  /** Resolves with one flow for each direction of each connection so far. */
  flows(): Promise<Flow[]>;
}

interface Flow {
  /** The HTTP request or response that started the WebSocket. */
  readonly head: string;
  readonly messages: readonly Uint8Array[];
}

export async function startWiretap({ host }: Relay): Promise<Wiretap> {
  await host.write('tap/record', `tee tap/$$.up | socat - TCP:127.0.0.1:${RELAY_PORT} | tee tap/$$.down`);
  await host.spawn('tap', `socat -d -d TCP-LISTEN:${PORT},fork 'EXEC:sh tap/record'`, /listening on/);
  return {
    url: `http://${host.address}:${PORT}`,
    async flows(): Promise<Flow[]> {
      const listing = await host.run('for flow in tap/*.up tap/*.down; do base64 -w 0 $flow; echo; done');
      return (listing.match(/.+/g) ?? []).map((line) => readFlow(Buffer.from(line, 'base64')));
    },
  };
}

function readFlow(bytes: Buffer): Flow {
  const end = bytes.indexOf(HEAD_END) + HEAD_END.length;
  return { head: bytes.subarray(0, end).toString(), messages: [...readPayloads(bytes.subarray(end))] };
}

/** Yields the unmasked payload of each WebSocket frame. A client's masking would hide plain text from a search. */
function* readPayloads(frames: Buffer): Generator<Uint8Array> {
  for (let at = 0; at < frames.length; ) {
    if (frames.readUInt8(at) & 0x40) throw new Error('A frame is compressed, so a search of it would prove nothing.');
    const second = frames.readUInt8(at + 1);
    const short = second & 0x7f;
    const lengthBytes = short < 126 ? 0 : short === 126 ? 2 : 8;
    const length = lengthBytes === 0 ? short : Number(`0x${frames.toString('hex', at + 2, at + 2 + lengthBytes)}`);
    at += 2 + lengthBytes;
    const mask = frames.subarray(at, second & 0x80 ? at + 4 : at);
    at += mask.length;
    yield frames.subarray(at, at + length).map((byte, index) => byte ^ (mask[index % 4] ?? 0));
    at += length;
  }
}
