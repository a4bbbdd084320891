// Starts the page.
import { type Invitation, readInvitation } from '@belay/relay/ends';
import { messageOf } from '@belay/wire';
import { render } from 'preact';
import { App } from './app.tsx';
import { Device } from './device/device.ts';
import { trackSheetHistory } from './files/sheet-history.ts';
import { fitViewport, watchPresence } from './presence.ts';
import { pageRefusals } from './refusals.ts';
import { parseRoute } from './route.ts';
import { TabWindow } from './tab-window.ts';
import { EmptyPane } from './ui/empty-pane.tsx';
import { guardTaps } from './ui/tap-guard.ts';
import './style/index.css';

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

/** Reads an invitation and removes it from the URL, where the history or a shared link would keep its code. */
function takeInvitation(): Invitation | undefined {
  const invitation = readInvitation(new URL(location.href));
  if (invitation) history.replaceState(null, '', location.pathname);
  return invitation;
}

function installServiceWorker(): void {
  // A private window may have no service workers, and the page then needs the network to open.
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
  const tab = new TabWindow(device);
  const draw = (invitation: Invitation | undefined): void => {
    const route = parseRoute(location.hash);
    tab.follow(route);
    render(<App device={device} tab={tab} route={route} invitation={invitation} />, document.body);
  };
  trackSheetHistory();
  guardTaps();
  addEventListener('hashchange', () => draw(takeInvitation()));
  draw(first);
  watchPresence(device, tab);
  if (visualViewport) fitViewport(visualViewport);
  installServiceWorker();
}

start().catch((error: unknown) => render(<EmptyPane alert>{messageOf(error)}</EmptyPane>, document.body));
