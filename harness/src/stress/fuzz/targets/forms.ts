// Fuzzes the forms of MCP servers and outside agents. Each is refused, or has fields whose answers go to its properties.
import assert from 'node:assert/strict';
import { parseForm } from '@belay/agent/schema-form';
import type { Attempt, Target } from '../target.ts';

const PROPERTIES = {
  name: { type: 'string', title: 'Name', minLength: 1, format: 'email', default: 'a@b.test' },
  count: { type: 'integer', minimum: 0, maximum: 9 },
  colours: { type: 'array', items: { enum: ['red', 'blue'], enumNames: ['Red', 'Blue'] } },
  question_0: { type: 'string', oneOf: [{ const: 'a', title: 'A' }] },
  question_0_custom: { type: 'string' },
  note: { type: 'string', _meta: { codex: { questionId: 'colours', isSecret: false } } },
};

export const target: Target = (): Attempt => (mangler) => {
  const properties = mangler.json(PROPERTIES);
  const request = { mode: 'form', message: 'Choose', requestedSchema: { properties, required: ['name'] } };
  const form = parseForm(mangler.chance(0.2) ? { ...request, message: mangler.fields('') } : request);
  if (typeof form === 'string') return 'refused';
  const names = form.fields.map(({ name }) => name);
  assert.ok(names.length > 0 && new Set(names).size === names.length);
  const content = form.toContent(Object.fromEntries(names.map((name) => [name, `answer to ${name}`])));
  for (const name of Object.keys(content)) assert.ok(Object.hasOwn(properties, name), name);
  for (const name of names) assert.ok(Object.values(content).includes(`answer to ${name}`), name);
  return 'shown';
};
