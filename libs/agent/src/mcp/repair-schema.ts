// Rewrites a server's schema as valid JSON Schema 2020-12, in the forms that providers' validators accept.
import { unescape as unescapeUrl } from 'node:querystring';
import { isObject } from './json-file.ts';

export type Schema = Record<string, unknown>;

const SCHEMA_MAPS = ['properties', 'patternProperties', 'dependentSchemas'];
const SCHEMA_LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const SUBSCHEMAS = ['items', 'not', 'if', 'then', 'else', 'contains', 'propertyNames'];
const OPENINGS = ['additionalProperties', 'unevaluatedProperties'];
/** Definitions are collected again from the references to them, and an `$id` would change what those mean. */
const DROPPED = ['$schema', '$id', 'id', '$anchor', '$defs', 'definitions'];
const TYPES = new Map([
  ...['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'].map((type) => [type, type] as const),
  ...Object.entries({ str: 'string', int: 'integer', float: 'number', bool: 'boolean', list: 'array', dict: 'object' }),
]);

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Every reference in the result is to an entry of the root's `$defs`, the only kind that all providers follow. */
export function repairSchema(root: Schema): Schema {
  const names = new Map<Schema, string>();
  const taken = new Set<string>();
  const refer = (reference: unknown): string | undefined => {
    const target = resolveReference(reference, root);
    if (!isObject(target)) return undefined;
    if (!names.has(target)) {
      const wanted = String(reference).replace(/.*\//, '').replace(/\W/g, '_');
      const name = taken.has(wanted) ? `${wanted}-${taken.size}` : wanted;
      taken.add(name);
      names.set(target, name);
    }
    return `#/$defs/${names.get(target)}`;
  };
  const repaired = repair(root, refer);
  const definitions: [string, Schema][] = [];
  // The map grows while it is iterated, as definitions refer to others.
  for (const [target, name] of names) definitions.push([name, repair(target, refer)]);
  return definitions.length > 0 ? { ...repaired, $defs: Object.fromEntries(definitions) } : repaired;
}

export function resolveReference(reference: unknown, root: Schema): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  let node: unknown = root;
  for (const part of reference.split('/').slice(1)) {
    const key = unescapeUrl(part).replaceAll('~1', '/').replaceAll('~0', '~');
    node = typeof node === 'object' && node && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
  }
  return node;
}

/** Copies a schema, with `change` applied to each schema directly inside it. */
export function mapSubschemas(schema: Schema, change: (node: unknown) => Schema): Schema {
  const mapValue = (key: string, value: unknown): unknown => {
    if (SUBSCHEMAS.includes(key) || (OPENINGS.includes(key) && typeof value !== 'boolean')) return change(value);
    if (SCHEMA_LISTS.includes(key)) return listOf(value).length > 0 ? listOf(value).map(change) : undefined;
    if (!SCHEMA_MAPS.includes(key) && key !== '$defs') return value;
    const members = Object.entries(isObject(value) ? value : {}).filter(([, member]) => member !== false);
    return Object.fromEntries(members.map(([name, member]) => [name, change(member)]));
  };
  const entries = Object.entries(schema).map(([key, value]) => [key, mapValue(key, value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function repair(node: unknown, refer: (reference: unknown) => string | undefined): Schema {
  if (typeof node === 'string') return repair({ type: node }, refer);
  if (!isObject(node)) return node === false ? { not: {} } : {};
  const schema = Object.fromEntries(
    Object.entries(node).filter(
      ([key, value]) => !DROPPED.includes(key) && (value !== null || key === 'default' || key === 'const'),
    ),
  );
  schema.$ref = refer(schema.$ref);
  if (typeof schema.description !== 'string') delete schema.description;
  if (!Array.isArray(schema.enum) || schema.enum.length === 0) delete schema.enum;
  for (const fix of [repairType, repairItems, repairBounds, repairRequired]) fix(schema);
  return mapSubschemas(schema, (inner) => repair(inner, refer));
}

/** Reads OpenAPI's `nullable`, and Python's names. A type that is not known allows any value. */
function repairType(schema: Schema): void {
  const written = [schema.type ?? [], schema.type && schema.nullable === true ? 'null' : []].flat();
  const read = (type: unknown): string | undefined =>
    typeof type === 'string' ? TYPES.get(type.toLowerCase()) : undefined;
  const types = [...new Set(written.map((type) => read(type ?? 'null')))];
  schema.type = types.includes(undefined) ? undefined : types.length > 1 ? types : types[0];
  delete schema.nullable;
}

/** OpenAI rejects an array whose `items` is not an object, even in a tuple. */
function repairItems(schema: Schema): void {
  if (Array.isArray(schema.items)) [schema.prefixItems, schema.items] = [schema.items, schema.additionalItems];
  delete schema.additionalItems;
  if (schema.items === false) [schema.maxItems, schema.items] = [listOf(schema.prefixItems).length, undefined];
  if ([schema.type].flat().includes('array')) schema.items ??= {};
  if (schema.items === undefined) delete schema.items;
}

/** In draft 4, an exclusive bound is a flag beside the number. */
function repairBounds(schema: Schema): void {
  for (const [flag, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    if (schema[flag] === true) [schema[flag], schema[bound]] = [schema[bound], undefined];
    if (schema[flag] === false) delete schema[flag];
  }
}

/** In draft 3, `required` is a flag on the property. Gemini rejects a required name that has no property. */
function repairRequired(schema: Schema): void {
  const { properties } = schema;
  const flagged = Object.entries(isObject(properties) ? properties : {}).flatMap(([name, form]) =>
    isObject(form) && form.required === true ? name : [],
  );
  const required = [...new Set([...listOf(schema.required), ...flagged])].filter((name) => typeof name === 'string');
  schema.required = required.length > 0 ? required : undefined;
  if (!isObject(properties)) return;
  const missing = required.filter((name) => !Object.hasOwn(properties, name));
  schema.properties = { ...properties, ...Object.fromEntries(missing.map((name) => [name, {}])) };
}
