// The device's end of the stream on which an engine offers a conversation's changes.
import { codeOf } from '@belay/home';
import {
  type EngineMessage,
  engineMessages,
  type OfferedFile,
  type OfferReply,
  refusals,
  type Stream,
  toOfferPages,
} from '@belay/wire';
import { MAX_FILE_MIB } from '@belay/workspace';
import { MAX_OFFERED_FILES, MIB } from '../limits.ts';
import type { Offer } from './offer.ts';
import { remoteApplyRefusals } from './refusals.ts';

const MAX_NAME_MIB = 32;
/** Compression makes some files slightly larger. */
const MAX_BLOB_MIB = MAX_FILE_MIB + 1;

export async function readOffer(stream: Pick<Stream<OfferReply>, 'read' | 'send'>, machine: string): Promise<Offer> {
  const messages = stream.read(engineMessages);
  const next = async <Type extends EngineMessage['type']>(...types: Type[]): Promise<EngineMessage<Type>> => {
    const { value } = await messages.next();
    if (!value || !types.includes(value.type as Type)) throw remoteApplyRefusals.damaged();
    return value as EngineMessage<Type>;
  };
  const sendList = (type: 'applied-files' | 'wanted-blobs', list: readonly string[]): void => {
    for (const items of toOfferPages(list)) stream.send({ type, items });
    stream.send({ type: 'listed' });
  };
  const readBlob = async (): Promise<Uint8Array> => {
    const chunks: Uint8Array[] = [];
    for (let size = 0; ; ) {
      const part = await next('chunk', 'blob-end');
      if (part.type === 'blob-end') return Buffer.concat(chunks);
      size += part.data.length;
      if (part.data.length === 0 || size > MAX_BLOB_MIB * MIB) throw remoteApplyRefusals.damaged();
      chunks.push(part.data);
    }
  };
  const origin = await next('offer').catch((error: unknown) => {
    throw codeOf(error) === refusals.unsupported().code ? remoteApplyRefusals.olderEngine(machine) : error;
  });
  return {
    origin,
    async list(applied): Promise<OfferedFile[]> {
      sendList('applied-files', applied);
      const files: OfferedFile[] = [];
      for (let bytes = 0; ; ) {
        const page = await next('offered-files', 'listed');
        if (page.type === 'listed') return files;
        bytes += page.items.reduce((sum, { name }) => sum + name.length, 0);
        if (files.push(...page.items) > MAX_OFFERED_FILES || bytes > MAX_NAME_MIB * MIB)
          throw remoteApplyRefusals.tooLarge('too many files');
      }
    },
    async *read(hashes): AsyncGenerator<Uint8Array> {
      sendList('wanted-blobs', hashes);
      for (const _ of hashes) yield readBlob();
    },
  };
}
