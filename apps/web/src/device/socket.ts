// Implements `Connect` with the browser's WebSocket, which never reports why a connection failed.
import type { Connect, SocketEnding } from '@belay/relay/ends';

export const browserSockets: Connect = (url, listener) => {
  const controller = new AbortController();
  const { signal } = controller;
  let socket: WebSocket | undefined;
  const abort = (): void => {
    controller.abort();
    socket?.close(1000);
  };
  const fail = (cause: string): void => {
    const ending: SocketEnding = { kind: 'lost', cause: navigator.onLine ? cause : 'no network' };
    abort();
    listener.closed(ending);
  };
  try {
    socket = new WebSocket(url);
    socket.binaryType = 'arraybuffer';
    const receive = ({ data }: MessageEvent): void =>
      listener.message(typeof data === 'string' ? data : new Uint8Array(data));
    socket.addEventListener('message', receive, { signal });
    socket.addEventListener('close', () => fail('no answer'), { signal });
    addEventListener('offline', () => fail('no network'), { signal });
  } catch {
    queueMicrotask(() => fail('a page on HTTPS can only dial a relay on HTTPS'));
  }
  return {
    send(message): void {
      if (socket?.readyState === WebSocket.OPEN) socket.send(message);
    },
    close: async () => abort(),
    abort,
  };
};
