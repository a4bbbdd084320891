// Fuzzes the parts of a conversation that arrives (M3). The target refuses them or starts a conversation that can be
// read, with no grant and no laxer mode. It logs no error, and its own conversation stays as it was.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkMove, reach } from '@belay/client/move';
import { hashOf, newId, toBytes, toText } from '@belay/conversation';
import {
  type Connection,
  engineMessages,
  type MovePart,
  type MoveSourceMessage,
  type MoveTargetMessage,
  Refusal,
  type Request,
  systemClock,
} from '@belay/wire';
import { TestEngine } from '../../../journeys/move/test-engine.ts';
import { startModel } from '../../../model.ts';
import { until } from '../../../until.ts';
import type { Mangler } from '../mangler.ts';
import type { Attempt, Target } from '../target.ts';

const PIECES = ['/', '../', '\\', '\0', '.git/', '\n'];
const SECRET = 'a'.repeat(64);

interface Part {
  readonly part: MovePart;
  readonly data: Uint8Array;
}

export const target: Target = async (scratch): Promise<Attempt> => {
  const model = await startModel();
  model.script('', [{ text: 'Noted.' }]);
  const start = (name: string): TestEngine => new TestEngine(name, { ...model.settings }, undefined, scratch);
  const [from, to] = [start('source'), start('target')];
  const [conversation, own] = [await converse(from), await converse(to)];
  const plan = await checkMove({ conversation, source: from.connect(), target: to.connect(), clock: systemClock });
  assert.ok(plan.kind === 'plan');
  const { landing, options } = plan;
  const leaving = { type: 'move-out', conversation, move: newId(), landing, target: plan.target } as const;
  const valid = await capture((await reach(options.source, systemClock)).connection, leaving);
  const before = structuredClone(to.read(own));

  return async (mangler): Promise<string> => {
    const [id, move] = [newId(), newId()];
    const parts = valid.map(({ part, data }) => ({ part: { ...part, conversation: id }, data }));
    const { connection } = await reach(options.target, systemClock);
    const outcome = await offer(
      connection,
      { type: 'move-in', conversation: id, move, from: 'a', landing },
      mangle(mangler, parts, own),
    )
      .then(async () => {
        const request = { type: 'move-start', conversation: id, move, engine: plan.target.engine } as const;
        await connection.open<Request>({ ...request, secret: SECRET }).waitForEnd();
        return to.engine.options.store.find(id) ? 'started' : 'declined';
      })
      .catch((error: unknown) => (error instanceof Refusal ? error.code : Promise.reject(error)));
    if (outcome === 'started') assert.notEqual(to.read(id).status.mode, 'full');
    assert.deepEqual(to.logged.splice(0), []);
    assert.deepEqual(to.engine.options.store.grants.all(), []);
    assert.deepEqual(structuredClone(to.read(own)), before);
    return outcome;
  };
};

async function converse(engine: TestEngine): Promise<string> {
  const path = join(engine.userHome, 'attached');
  writeFileSync(path, 'text');
  const { session } = await engine.open();
  await session.request({ kind: 'mode', mode: 'full' });
  await session.send({ text: 'long '.repeat(8_000), files: [{ id: 'file', from: { path }, name: 'attached' }] });
  await session.send({ text: 'short' });
  const { conversation } = session.replica.about;
  const countEnds = (): number => engine.read(conversation).entries.filter(({ kind }) => kind === 'end').length;
  await until(() => engine.engine.options.store.find(conversation) && countEnds() === 2);
  return conversation;
}

/** Takes the final parts from a real source, and then cancels its move. */
async function capture(connection: Connection, request: Request): Promise<Part[]> {
  const stream = connection.open<Request | MoveTargetMessage>(request);
  const [parts, chunks]: [MovePart[], Uint8Array[]] = [[], []];
  for await (const message of stream.consume(engineMessages)) {
    if (message.type === 'move-sealed') break;
    if (message.type === 'chunk') chunks.push(message.data.slice());
    if (message.type !== 'move-offer') continue;
    if (message.isFinal) parts.push(...message.parts);
    stream.send({ type: 'move-want', offsets: message.parts.map(({ size }) => (message.isFinal ? 0 : size)) });
  }
  stream.end();
  const bytes = Buffer.concat(chunks);
  let end = 0;
  return parts.map((part) => {
    end += part.size;
    return { part, data: bytes.subarray(end - part.size, end) };
  });
}

function mangle(mangler: Mangler, parts: readonly Part[], other: string): Part[] {
  const { part, data } = mangler.oneOf(parts);
  const withData = (bytes: Uint8Array): Part[] => [
    { part: { ...part, hash: hashOf(bytes), size: bytes.length }, data: bytes },
  ];
  const isJson = !['file', 'pack', 'commits', 'draft', 'text'].includes(part.kind);
  const changeField = (): Part[] =>
    withData(isJson ? toBytes(JSON.stringify(mangler.fields(JSON.parse(toText(data)))) ?? '') : mangler.bytes(data));
  const replacement = mangler.oneOf<() => Part[]>([
    ...Array<() => Part[]>(3).fill(changeField),
    () => withData(mangler.bytes(data)),
    () => [],
    () => mangler.several(3, () => mangler.oneOf(parts)),
    () => [{ part: { ...part, kind: mangler.oneOf(parts).part.kind }, data }],
    () => [{ part: { ...part, name: mangler.text(part.name ?? '', PIECES).slice(0, 4096) }, data }],
    () => [{ part: { ...part, conversation: mangler.oneOf([other, newId()]) }, data }],
  ])();
  return parts.flatMap((each) => (each.part === part ? replacement : each));
}

/** Resolves once the target has staged the parts. */
async function offer(connection: Connection, request: Request, parts: readonly Part[]): Promise<void> {
  const stream = connection.open<Request | MoveSourceMessage>(request);
  for (const { part, data } of parts) {
    stream.send({ type: 'move-offer', parts: [part], isFinal: true });
    const answer = await stream.next(engineMessages);
    assert.ok(typeof answer === 'object' && answer.type === 'move-want');
    if (answer.offsets[0] !== part.size) stream.send({ type: 'chunk', data });
  }
  stream.send({ type: 'move-sealed', lock: hashOf(toBytes(SECRET)) });
  await stream.waitForEnd();
}
