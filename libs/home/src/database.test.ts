// The SQLite wrapper behaves the same on every runtime.
import { expect, test } from 'vitest';
import { Database } from './database.ts';

test('a numbered parameter, which Node 22 would leave empty, is refused', () => {
  const db = new Database(':memory:', []);
  expect(db.get('SELECT ? AS value', 7)).toEqual({ value: 7 });
  expect(() => db.get('SELECT ?1 AS value', 7)).toThrow('plain ?');
  db.close();
});
