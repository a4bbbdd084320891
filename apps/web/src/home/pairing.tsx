// The form that pairs this browser with a machine. An invitation link fills it in, but the user must still confirm.
import { type Invitation, servedFrom } from '@belay/relay/ends';
import type { VNode } from 'preact';
import type { Device } from '../device/device.ts';
import { suggestedName } from '../device/device-name.ts';
import { Icon } from '../ui/icon.tsx';
import { useAction } from '../ui/use-action.tsx';

interface PairingProps {
  readonly device: Device;
  readonly given: Partial<Invitation>;
  leave(): void;
}

const VERBATIM_FIELD = { autocomplete: 'off', autocapitalize: 'none', spellcheck: false, required: true } as const;

export function Pairing({ device, given, leave }: PairingProps): VNode {
  const { busy, refusal, attempt } = useAction();
  const here = servedFrom(new URL(location.href));
  const { name = '', code = '', relay = here } = given;
  const known = device.paired.get(name)?.machine;

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const field = (key: string): string => String(form.get(key)).trim();
    const invitation = { name: field('name').toLowerCase(), code: field('code'), relay: field('relay') };
    attempt(() => device.pair(invitation, field('device')).then(leave));
  };

  return (
    <main class="pairing">
      <form onSubmit={submit}>
        <p class="brand">
          <Icon name="logo" /> belay
        </p>
        <h1>Pair this browser</h1>
        {code ? (
          <p class="lead">Check that this is the machine on your screen.</p>
        ) : (
          <p class="lead">
            Run <code>belay serve</code> on your machine. Scan what it shows, or type the name and code here.
          </p>
        )}
        <label>
          Machine
          <input name="name" defaultValue={name} placeholder="otter-lamp-42" {...VERBATIM_FIELD} />
        </label>
        <label>
          Code
          <input
            name="code"
            class="digits"
            defaultValue={code}
            placeholder="00-000-000"
            inputMode="numeric"
            {...VERBATIM_FIELD}
          />
        </label>
        <details open={relay !== here}>
          <summary>Device name and relay</summary>
          <label>
            Call this device
            <input name="device" defaultValue={suggestedName(navigator.userAgent)} {...VERBATIM_FIELD} />
          </label>
          <label>
            Relay
            <input name="relay" defaultValue={relay} inputMode="url" {...VERBATIM_FIELD} />
          </label>
        </details>
        <p class="fine-print">
          A paired device has as much access as an ssh key: it can read, edit and run things on that machine as you.
          {known && ` This replaces the pairing with ${known.name} through ${known.relay}.`}
        </p>
        {refusal}
        <button type="submit" class="button primary" aria-busy={busy}>
          {busy ? 'Pairing…' : 'Pair'}
        </button>
        {device.paired.size > 0 && (
          <button type="button" class="button quiet" onClick={leave}>
            Cancel
          </button>
        )}
      </form>
    </main>
  );
}
