// Tests that a response's chunks wait only until text is due, and that none is lost or delayed at its end.
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { gatheredBody } from './gathered-body.ts';

function open() {
  const response = new PassThrough();
  const waiting = [];
  const reader = gatheredBody(
    response,
    () => {},
    (run) => waiting.push(run),
  ).getReader();
  const read = async () => {
    const { value } = await reader.read();
    return value && Buffer.from(value).toString();
  };
  const write = (text) => new Promise((resolve) => response.once('data', resolve).write(text));
  return { response, waiting, reader, read, write };
}

test('chunks are passed on together when text is due, and the last without waiting', async () => {
  const { response, waiting, read, write } = open();
  await write('one ');
  await write('two ');
  waiting.shift()();
  expect(await read()).toBe('one two ');
  await write('three');
  response.end();
  expect([await read(), await read()]).toEqual(['three', undefined]);
});

test('a large amount does not wait, and no more is read until it has been taken', async () => {
  const { response, read, write } = open();
  await write('x'.repeat(20_000));
  expect(response.isPaused()).toBe(true);
  expect(await read()).toHaveLength(20_000);
  await expect.poll(() => response.isPaused()).toBe(false);
});

test('what arrived before the connection was cut is read before the error', async () => {
  const { response, read, write } = open();
  await write('one');
  await new Promise((resolve) => response.destroy(new Error('cut')).once('close', resolve));
  expect(await read()).toBe('one');
  await expect(read()).rejects.toThrow('cut');
});

test('cancelling leaves the response open, and drops what was waiting', async () => {
  const { response, waiting, reader, write } = open();
  await write('one');
  await reader.cancel();
  expect(waiting.shift()).not.toThrow();
  expect(response.destroyed).toBe(false);
});
