// The agent's plan.
import { type PlanBlock, sanitizeLine } from '@belay/client';
import type { VNode } from 'preact';
import { Icon } from '../ui/icon.tsx';

const MARKS = { pending: 'ring', running: 'ring', done: 'check' } as const;

export function Plan({ steps }: Pick<PlanBlock, 'steps'>): VNode {
  const done = steps.filter(({ state }) => state === 'done').length;
  return (
    <div class="tool">
      <header>
        <b>Plan</b> <small>{`${done} of ${steps.length} done`}</small>
      </header>
      <ul class="steps">
        {steps.map(({ text, state }, index) => (
          <li key={index} data-state={state}>
            <Icon name={MARKS[state]} />
            <span class="visually-hidden">{state}:</span> {sanitizeLine(text)}
          </li>
        ))}
      </ul>
    </div>
  );
}
