// The page for the link of a share. It is apart from the owner's page: it has no board, and loads no paired machine.
import { createGuestOptions } from '@belay/client';
import { ViewModel } from '@belay/client/view-model';
import { acceptInvitation, findGuestTransport, type GuestOptions, readShareLink } from '@belay/relay/guest';
import { webCipher } from '@belay/secure';
import { systemClock, type Transport } from '@belay/wire';
import { render } from 'preact';
import { BrowserDeviceStore } from '../device/browser-device-store.ts';
import { openDatabase } from '../device/database.ts';
import { browserSockets } from '../device/socket.ts';
import { EmptyPane } from '../ui/empty-pane.tsx';
import { CodeForm } from './code-form.tsx';
import { GuestConversation } from './guest-conversation.tsx';

export async function showGuestPage(): Promise<void> {
  const link = readShareLink(location.href);
  const store = new BrowserDeviceStore(await openDatabase());
  const options = { link, store, connect: browserSockets, cipher: webCipher, clock: systemClock };
  const transport = (await findGuestTransport(options)) ?? (await askForCode(options));
  render(<EmptyPane>connecting to {link.name}</EmptyPane>, document.body);
  const dialOptions = { transport, clock: systemClock, build: { version: BELAY_VERSION, time: 0 } };
  const model = await ViewModel.open(createGuestOptions(dialOptions, link.conversation));
  addEventListener('online', () => model.window.engine.wake());
  document.addEventListener('visibilitychange', () => document.hidden || model.window.engine.wake());
  for (const event of ['keydown', 'pointerdown']) addEventListener(event, () => model.noteActivity());
  render(<GuestConversation model={model} />, document.body);
}

function askForCode(options: GuestOptions): Promise<Transport> {
  return new Promise((resolve) => {
    const join = (name: string, code: string): Promise<void> =>
      acceptInvitation(options, name, async () => code).then(resolve);
    render(<CodeForm machine={options.link.name} join={join} />, document.body);
  });
}
