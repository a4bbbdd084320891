// The shape of what answers one kind of request.
import type { EngineMessage, Request, Stream } from '@belay/wire';
import type { Engine } from '../engine.ts';
import type { Visitor } from './visitor.ts';

export interface Call {
  readonly engine: Engine;
  readonly visitor: Visitor;
  readonly stream: Stream<EngineMessage>;
}

/** The stream ends when it returns, with the refusal if it throws one. */
export type Method<Type extends Request['type']> = (call: Call, request: Request<Type>) => void | Promise<void>;

/** This machine as the caller knows it: through a relay, by the name that it serves under. */
export const machineFor = ({ engine, visitor }: Call): string =>
  (visitor.peer.via === 'relay' && engine.service?.state.name) || engine.options.machine;
