// `belay acp`: serves an editor on stdin and stdout, which carry nothing but the protocol.
import { homedir } from 'node:os';
import { Readable, Writable } from 'node:stream';
import { isCopyReferenced, type WindowOptions } from '@belay/client';
import { serveEditor } from '@belay/editor';
import { diskFiles, SqliteDeviceStore } from '@belay/files';
import { BUILD } from '../build.ts';
import { trackOwner } from '../connect/at-owner.ts';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { remark } from '../output.ts';

type AcpFlags = DestinationFlags & Pick<WindowOptions, 'agent' | 'model' | 'mode' | 'thinking'>;

export async function acp(context: Context, flags: AcpFlags): Promise<undefined> {
  const { host, at, relay, agent, model, mode, thinking } = flags;
  if (process.stdin.isTTY) remark('`belay acp` is for an editor to start: see `belay help editors`. Ctrl-D ends it.');
  const files = diskFiles(context.home);
  let store: SqliteDeviceStore | undefined;
  const openStore = (): SqliteDeviceStore => (store ??= new SqliteDeviceStore(context.home));
  await serveEditor(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>, {
    build: BUILD,
    files,
    store: openStore,
    userHome: homedir(),
    choices: { agent, model, mode, thinking },
    // Stdin is the protocol's, and the terminal, if there is one, is the editor's.
    destination: () => resolveDestination(context, { host, at, relay, batch: true, remember: true }),
    trackOwner: () => trackOwner(context, { host, at, relay, batch: true }),
    log: remark,
  });
  if (store) await files.spool.sweep((copy) => isCopyReferenced(openStore(), copy));
  store?.close();
}
