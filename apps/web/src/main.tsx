// Starts the page.
import { type Invitation, readInvitation } from '@belay/relay/ends';
import { messageOf } from '@belay/wire';
import { render } from 'preact';
import { App } from './app.tsx';
import { Device } from './device/device.ts';
import { markTrail } from './files/trail.ts';
import { Notice } from './notice.tsx';
import { fitViewport, watchPresence } from './presence.ts';
import { pageRefusals } from './refusals.ts';
import { routeOf } from './route.ts';
import { guardTaps } from './tap-guard.ts';
import { Windows } from './windows.ts';
import './style/index.css';

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

/** A code must not stay in the address, where the history and a shared link would keep it. */
function takeInvitation(): Invitation | undefined {
  const invitation = readInvitation(new URL(location.href));
  if (invitation) history.replaceState(null, '', location.pathname);
  return invitation;
}

function installServiceWorker(): void {
  // A private window may have none, and the page then needs the network to open.
  if (!('serviceWorker' in navigator)) return;
  const rules = { createScriptURL: (_: string): string => 'service-worker.js' };
  const policy = typeof trustedTypes === 'undefined' ? rules : trustedTypes.createPolicy('service-worker', rules);
  navigator.serviceWorker.register(policy.createScriptURL('')).catch(() => {});
  navigator.serviceWorker.onmessage = ({ data }): void => {
    location.hash = data;
  };
}

async function start(): Promise<void> {
  const first = takeInvitation();
  if (!isSecureContext) throw pageRefusals.insecure();
  if (!('withResolvers' in Promise && 'parse' in URL)) throw pageRefusals.oldBrowser();
  const device = await Device.open();
  const windows = new Windows(device);
  const draw = (invitation: Invitation | undefined): void => {
    const route = routeOf(location.hash);
    windows.follow(route);
    render(<App device={device} windows={windows} route={route} invitation={invitation} />, document.body);
  };
  markTrail();
  guardTaps();
  addEventListener('hashchange', () => draw(takeInvitation()));
  draw(first);
  watchPresence(device, windows);
  if (visualViewport) fitViewport(visualViewport);
  installServiceWorker();
}

start().catch((error: unknown) => render(<Notice alert>{messageOf(error)}</Notice>, document.body));
