// Answers a new stream, by the table of methods. Whatever goes wrong ends that stream or connection and no other.
import { messageOf, Refusal, type Request, refusals, requests, type Stream } from '@belay/wire';
import type { Engine } from '../engine.ts';
import { pair, recheck, serve, status, stop, unserve } from './admin.ts';
import { checkpoints } from './checkpoints.ts';
import { FILES } from './files.ts';
import { fork } from './fork.ts';
import { hello } from './hello.ts';
import type { Method } from './method.ts';
import { NOTES } from './notes.ts';
import { open } from './open.ts';
import { paths } from './paths.ts';
import { PUSH } from './push.ts';
import { blob, exportEntries, list } from './read.ts';
import { removals, remove } from './remove.ts';
import { search } from './search.ts';
import { upload } from './upload.ts';
import type { Visitor } from './visitor.ts';

const CONVERSATIONS = { list, export: exportEntries, search, paths, checkpoints, fork, remove, removals };
const ANYONE = { hello, open, blob, upload, ...CONVERSATIONS, ...FILES, ...NOTES, ...PUSH };
const LOCAL_ONLY = { status, stop, serve, unserve, pair, recheck };
const METHODS: { readonly [Type in Request['type']]: Method<Type> } = { ...ANYONE, ...LOCAL_ONLY };

export async function answer(engine: Engine, visitor: Visitor, stream: Stream): Promise<void> {
  try {
    const request = await stream.next(requests);
    if (!request) return;
    const isHello = request !== 'unknown' && request.type === 'hello';
    if (isHello === visitor.greeted) throw refusals.garbled('a hello out of place');
    if (request === 'unknown') throw refusals.unsupported();
    if (request.type in LOCAL_ONLY && visitor.peer.via !== 'local') throw refusals.localOnly();
    if (engine.farewell) throw visitor.peer.via === 'relay' ? refusals.restarting() : engine.farewell;
    await (METHODS[request.type] as Method<Request['type']>)({ engine, visitor, stream }, request);
    stream.end();
  } catch (error) {
    if (!(error instanceof Refusal)) engine.options.log(error);
    const why = error instanceof Refusal ? error : refusals.internal(messageOf(error));
    if (why.code === 'garbled' || !visitor.greeted) visitor.connection.close(why);
    else stream.end(why);
  }
}
