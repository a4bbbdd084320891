// Fuzzes the input schemas of MCP tools. Any object must become a schema that providers accept.
import assert from 'node:assert/strict';
import { toGeminiSchema, toPortableSchema } from '@belay/agent/parsers';
import type { Attempt, Target } from '../target.ts';

const SCHEMA = {
  type: 'object',
  minProperties: 1,
  description: 'Finds things',
  properties: {
    $top: { type: ['int', 'null'], minimum: 0, exclusiveMinimum: true, description: 'How many' },
    tree: { allOf: [{ $ref: '#/definitions/Tree' }], required: true },
    pair: { type: 'array', items: [{ type: 'str', nullable: true }, { const: 1 }], additionalItems: false },
  },
  required: ['pair'],
  anyOf: [{ $ref: '#' }, { properties: { kind: { enum: ['a', 'b'] } }, required: ['kind'] }],
  definitions: { Tree: { properties: { left: { $ref: '#/definitions/Tree' } }, required: ['left'] } },
};

export const target: Target = (): Attempt => (mangler) => {
  const { parameters, rule } = toPortableSchema(mangler.json(SCHEMA));
  for (const schema of [parameters, toGeminiSchema(parameters)]) {
    assert.equal(schema.type, 'object');
    for (const name of Object.keys(schema.properties as object)) assert.match(name, /^[\w.-]{1,64}$/);
    for (const [, name = ''] of JSON.stringify(schema).matchAll(/"\$ref":"#\/\$defs\/([^"]*)"/g))
      assert.ok(Object.hasOwn(schema.$defs as object, name), `${name} is not defined`);
  }
  return rule?.includes('must also match') ? 'flattened' : 'plain';
};
