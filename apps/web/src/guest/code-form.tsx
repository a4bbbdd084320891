// The form in which a guest enters the code of a share, and the name that the owner will see.
import type { VNode } from 'preact';
import { suggestedName } from '../device/device-name.ts';
import { Icon } from '../ui/icon.tsx';
import { useAction } from '../ui/use-action.tsx';

interface CodeFormProps {
  readonly machine: string;
  join(name: string, code: string): Promise<void>;
}

export function CodeForm({ machine, join }: CodeFormProps): VNode {
  const { busy, refusal, attempt } = useAction();
  const suggested = suggestedName(navigator.userAgent);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    attempt(() => join(String(fields.get('name')).trim() || suggested, String(fields.get('code'))));
  };
  return (
    <main class="pairing">
      <form onSubmit={submit}>
        <p class="brand">
          <Icon name="logo" /> belay
        </p>
        <h1>Watch a conversation</h1>
        <p class="lead">Someone has shared a conversation on {machine}. Enter the code that came with the link.</p>
        <label>
          Code
          <input name="code" class="digits" placeholder="00-000-000" inputMode="numeric" autocomplete="off" required />
        </label>
        <label>
          Your name
          <input name="name" placeholder={suggested} autocomplete="given-name" />
        </label>
        <p class="fine-print">
          You can only read. The owner sees this name while you watch. The link then works in this browser alone.
        </p>
        {refusal}
        <button type="submit" class="button primary" aria-busy={busy}>
          {busy ? 'Connecting…' : 'Watch'}
        </button>
      </form>
    </main>
  );
}
