// Builds a tiny GGUF model that a real Ollama can load. Its reply says whether a marker is still in its context, which
// shows whether the server has dropped the message that had the marker. The embeddings are one-hot, so the output
// matrix is a table from each token to the next, and one attention head looks for the marker.

/** The token that ends the prompt: after a user's message, after a tool's result, or in a request for a summary. */
export const CUES = { person: '<|person|>', result: '<|result|>', summary: '<|summary|>' } as const;
export const MARKER = '<|task|>';
export const REPLIES = { seen: 'I-see-the-task', lost: 'I-have-lost-the-task', summary: 'Files-were-read' } as const;

const END = '<|end|>';
const WIDTH = 64;
/** Dimensions that belong to no single token: ordinary text, the attention head's result, and a constant. */
const [OTHER, FOUND, CONSTANT] = [WIDTH - 3, WIDTH - 2, WIDTH - 1];
const CONTROL = 3;
const NORMAL = 1;

type Value = string | number | boolean | { float: number } | string[] | number[];

/**
 * After a user's message the model outputs `calls`, as one token. After a result it says whether it sees the marker.
 */
export function buildTinyModel(trainedContext: number, calls: string): Buffer {
  const special = [END, MARKER, ...Object.values(CUES)];
  const outputs = [calls, ...Object.values(REPLIES)];
  const words = [...special, ...outputs];
  const { tokens: pieces, merges } = commonPieces();
  const tokens = [...words.map((word) => (outputs.includes(word) ? encodeBytes(word) : word)), ...pieces];
  const at = (word: string): number => words.indexOf(word);

  const embeddings = tokens.flatMap((_, id): Cell[] => [
    [id, id < words.length ? id : OTHER, 1],
    [id, CONSTANT, 1],
  ]);
  const next: Cell[] = [
    [at(calls), at(CUES.person), 20],
    [at(REPLIES.summary), at(CUES.summary), 20],
    [at(REPLIES.lost), at(CUES.result), 20],
    [at(REPLIES.seen), at(CUES.result), 10],
    [at(REPLIES.seen), FOUND, 14],
    ...outputs.map((word): Cell => [at(END), at(word), 30]),
    [at(END), OTHER, 30],
  ];
  // The head's last pair of dimensions rotates slowest with position, and with this RoPE base hardly at all.
  const steady = WIDTH - 2;
  const ones = new Float32Array(WIDTH).fill(1);
  return encode(
    {
      'general.architecture': 'llama',
      'general.file_type': 0,
      'llama.context_length': trainedContext,
      'llama.embedding_length': WIDTH,
      'llama.feed_forward_length': WIDTH,
      'llama.block_count': 1,
      'llama.attention.head_count': 1,
      'llama.attention.head_count_kv': 1,
      'llama.attention.layer_norm_rms_epsilon': { float: 1e-5 },
      'llama.rope.freq_base': { float: 1e9 },
      'tokenizer.ggml.model': 'gpt2',
      'tokenizer.ggml.pre': 'gpt-2',
      'tokenizer.ggml.tokens': tokens,
      'tokenizer.ggml.token_type': tokens.map((_, id) => (id < special.length ? CONTROL : NORMAL)),
      'tokenizer.ggml.merges': merges,
      'tokenizer.ggml.bos_token_id': at(END),
      'tokenizer.ggml.eos_token_id': at(END),
      'tokenizer.ggml.add_bos_token': false,
    },
    {
      token_embd: matrix(tokens.length, embeddings),
      output_norm: ones,
      output: matrix(tokens.length, next),
      'blk.0.attn_norm': ones,
      'blk.0.attn_q': matrix(WIDTH, [[steady, CONSTANT, 3]]),
      'blk.0.attn_k': matrix(WIDTH, [[steady, at(MARKER), 2]]),
      'blk.0.attn_v': matrix(WIDTH, [[0, at(MARKER), 1]]),
      'blk.0.attn_output': matrix(WIDTH, [[FOUND, 0, 0.18]]),
      'blk.0.ffn_norm': ones,
      'blk.0.ffn_gate': matrix(WIDTH, []),
      'blk.0.ffn_up': matrix(WIDTH, []),
      'blk.0.ffn_down': matrix(WIDTH, []),
    },
  );
}

/** GPT-2 writes each byte as a printable character. */
function byteCharacters(): string[] {
  let moved = 0;
  const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCodePoint(isPrintable(byte) ? byte : 256 + moved++));
}

function encodeBytes(text: string): string {
  const characters = byteCharacters();
  return [...Buffer.from(text)].map((byte) => characters[byte]).join('');
}

/** Tokens for every byte and every run of two or three lower-case letters, so that prose has a realistic length. */
function commonPieces(): { tokens: string[]; merges: string[] } {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const extended = (starts: string[]): string[] => starts.flatMap((start) => letters.map((end) => `${start} ${end}`));
  const joined = (merge: string): string => merge.replace(' ', '');
  const pairs = extended([encodeBytes(' '), ...letters]);
  const merges = [...extended(pairs.map(joined)), ...pairs];
  return { tokens: [...byteCharacters(), ...merges.map(joined)], merges };
}

type Cell = readonly [row: number, column: number, weight: number];

function matrix(rows: number, cells: readonly Cell[]): Float32Array {
  const weights = new Float32Array(rows * WIDTH);
  for (const [row, column, weight] of cells) weights[row * WIDTH + column] = weight;
  return weights;
}

const toBuffer = ({ buffer }: { buffer: ArrayBufferLike }): Buffer => Buffer.from(buffer);
const u32 = (value: number): Buffer => toBuffer(Uint32Array.of(value));
const u64 = (value: number): Buffer => toBuffer(BigUint64Array.of(BigInt(value)));
const text = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

const TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 } as const;
const ALIGNMENT = 32;

function encodeValue(value: Value): Buffer[] {
  if (typeof value === 'string') return [u32(TYPES.string), text(value)];
  if (typeof value === 'number') return [u32(TYPES.u32), u32(value)];
  if (typeof value === 'boolean') return [u32(TYPES.bool), Buffer.of(Number(value))];
  if ('float' in value) return [u32(TYPES.f32), toBuffer(Float32Array.of(value.float))];
  const items = value.map((item) => (typeof item === 'string' ? text(item) : u32(item)));
  return [u32(TYPES.array), u32(typeof value[0] === 'string' ? TYPES.string : TYPES.i32), u64(items.length), ...items];
}

/** GGUF version 3, with every tensor in F32. */
function encode(metadata: Record<string, Value>, tensors: Record<string, Float32Array>): Buffer {
  let offset = 0;
  const header = Buffer.concat([
    ...[Buffer.from('GGUF'), u32(3), u64(Object.keys(tensors).length), u64(Object.keys(metadata).length)],
    ...Object.entries(metadata).flatMap(([key, value]) => [text(key), ...encodeValue(value)]),
    ...Object.entries(tensors).flatMap(([name, { length, byteLength }]) => {
      const shape = length === WIDTH ? [WIDTH] : [WIDTH, length / WIDTH];
      offset += byteLength;
      return [text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset - byteLength)];
    }),
  ]);
  const padding = Buffer.alloc((ALIGNMENT - (header.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([header, padding, ...Object.values(tensors).map(toBuffer)]);
}
