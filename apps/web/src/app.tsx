// The whole page: the machines beside the open conversation, or on a phone one of the two.
import type { Invitation } from '@belay/relay/ends';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Sentence } from './attempt.tsx';
import { Bar } from './chat/bar.tsx';
import { Conversation } from './chat/conversation.tsx';
import type { Device } from './device/device.ts';
import { Machines } from './home/machines.tsx';
import { Pairing } from './home/pairing.tsx';
import { Notice } from './notice.tsx';
import { hashOf, type Route } from './route.ts';
import { useChanges } from './signal.ts';
import type { Windows } from './windows.ts';

interface AppProps {
  readonly device: Device;
  readonly windows: Windows;
  readonly route: Route;
  readonly invitation: Invitation | undefined;
}

export function App({ device, windows, route, invitation }: AppProps): VNode {
  const [pairing, setPairing] = useState<Partial<Invitation> | undefined>(invitation);
  useChanges(device);
  useChanges(windows);
  useLayoutEffect(() => setPairing(invitation), [invitation, route]);

  const isStranger = (): boolean => route.machine !== undefined && !device.paired.has(route.machine);
  if (pairing || device.paired.size === 0 || isStranger()) {
    const leave = (): void => {
      if (isStranger()) location.replace(hashOf({}));
      setPairing(undefined);
    };
    const given = pairing ?? { name: route.machine };
    return <Pairing key={given.code} device={device} given={given} leave={leave} />;
  }
  const pair = (given: Partial<Invitation>): void => {
    history.replaceState(null, '', hashOf({}));
    windows.follow({});
    setPairing(given);
  };
  return (
    <div class="app" data-pane={windows.shown.is === 'nothing' ? 'list' : 'conversation'}>
      <Machines device={device} route={route} pair={pair} />
      <main>
        <Pane device={device} windows={windows} route={route} />
      </main>
    </div>
  );
}

function Pane({ device, windows: { shown }, route }: Omit<AppProps, 'invitation'>): VNode {
  if (shown.is === 'nothing') return <Notice>Pick a conversation, or start one.</Notice>;
  const listed = device.paired.get(route.machine ?? '')?.directory.conversations;
  const title = listed?.find(({ id }) => id === route.conversation)?.title;
  if (shown.is === 'open') {
    return <Conversation key={shown.model.window.id} model={shown.model} files={device.files} {...{ title, route }} />;
  }
  return (
    <>
      <Bar title={title ?? ''} detail={shown.is === 'opening' ? `connecting to ${route.machine}` : route.machine} />
      {shown.is === 'refused' && (
        <Notice alert>
          <Sentence text={shown.sentence} />
        </Notice>
      )}
    </>
  );
}
