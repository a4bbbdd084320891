// Starts the page.
import { readInvitation } from '@belay/relay/ends';
import { messageOf } from '@belay/wire';
import { render } from 'preact';
import { App } from './app.tsx';
import { Device } from './device/device.ts';
import { DownloadList } from './files/download-list.tsx';
import { Downloads, DownloadsContext } from './files/downloads.ts';
import { trackSheetHistory } from './files/sheet-history.ts';
import { openPairing, readPairing, watchPairing } from './home/pairing-history.ts';
import { fitViewport, watchPresence } from './presence.ts';
import { pageRefusals } from './refusals.ts';
import { parseRoute } from './route.ts';
import { TabWindow } from './tab-window.ts';
import { EmptyPane } from './ui/empty-pane.tsx';
import { guardTaps } from './ui/tap-guard.ts';
import './style/index.css';

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

/** Reads an invitation and removes it from the URL, where the history or a shared link would keep its code. */
function takeInvitation(): void {
  const invitation = readInvitation(new URL(location.href));
  if (!invitation) return;
  history.replaceState(null, '', location.pathname);
  openPairing(invitation);
}

function installServiceWorker(): void {
  // A private window may have no service workers, and the page then needs the network to open.
  if (!('serviceWorker' in navigator)) return;
  const rules = { createScriptURL: (_: string): string => 'service-worker.js' };
  const policy = typeof trustedTypes === 'undefined' ? rules : trustedTypes.createPolicy('service-worker', rules);
  // This fails while offline or with the storage full, and is tried again the next time that the page is shown.
  const register = (): void =>
    void navigator.serviceWorker
      .register(policy.createScriptURL(''))
      .then((registration) => registration.active && registration.update())
      .catch(() => {});
  register();
  // A browser looks for a new version only when a page loads, and a phone keeps an installed page open for days.
  document.addEventListener('visibilitychange', () => document.hidden || register());
  navigator.serviceWorker.onmessage = ({ data }): void => {
    location.hash = data;
  };
}

const isShareLink = (): boolean => location.hash.startsWith('#watch/');

async function start(): Promise<void> {
  takeInvitation();
  if (!isSecureContext) throw pageRefusals.insecure();
  if (!('withResolvers' in Promise && 'parse' in URL)) throw pageRefusals.oldBrowser();
  const isGuest = isShareLink();
  // A guest's page is apart from the owner's, and is for one link.
  addEventListener('hashchange', () => (isGuest || isShareLink()) && location.reload());
  if (isGuest) {
    const loading = import('./guest/guest-page.tsx').catch(() => Promise.reject(pageRefusals.notFetched()));
    return (await loading).showGuestPage();
  }
  const device = await Device.open();
  const tab = new TabWindow(device);
  const downloads = new Downloads();
  const draw = (): void => {
    const route = parseRoute(location.hash);
    tab.follow(route);
    render(
      <DownloadsContext.Provider value={downloads}>
        <App device={device} tab={tab} route={route} pairing={readPairing()} />
        <DownloadList downloads={downloads} />
      </DownloadsContext.Provider>,
      document.body,
    );
  };
  trackSheetHistory();
  guardTaps();
  addEventListener('hashchange', () => {
    takeInvitation();
    draw();
  });
  watchPairing(draw);
  draw();
  watchPresence(device, tab);
  if (visualViewport) fitViewport(visualViewport);
  installServiceWorker();
}

start().catch((error: unknown) => render(<EmptyPane alert>{messageOf(error)}</EmptyPane>, document.body));
