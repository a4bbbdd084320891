// The control that shows and changes the conversation's mode (X5).
import type { Surface, View } from '@belay/client';
import type { VNode } from 'preact';

export function ModePicker({ surface, view }: { readonly surface: Surface; readonly view: View }): VNode | null {
  const { modes = [], modeId, mode } = view;
  if (modes.length === 0) return null;
  return (
    <select
      class="mode"
      aria-label="Mode"
      value={modeId}
      onChange={({ currentTarget }) => surface.run(`/mode ${currentTarget.value}`)}
    >
      {modes.map(({ id, name = id, description }) => (
        <option key={id} value={id}>
          {id === modeId ? mode : [name, description].filter(Boolean).join(': ')}
        </option>
      ))}
    </select>
  );
}
