// Which values of a `.env` are secret.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EnvSecrets, secretValues } from './env-secrets.ts';

test.for([
  ['DB_PASSWORD=hunter2', ['hunter2']],
  ['MODE=dev\rDB_PASSWORD=hunter2\r', ['hunter2']],
  ['export api_token = "two words here" # a note', ['two words here']],
  ['DATABASE_URL=postgres://app:s3cr3t-pw@db:5432/app', ['s3cr3t-pw']],
  ['STRIPE=sk_live_51Hx9aB3cD4eF5gH6iJ7kL8m', ['sk_live_51Hx9aB3cD4eF5gH6iJ7kL8m']],
  ['KEY="-----BEGIN KEY-----\nMIIEvQIBADANBg\n-----END KEY-----"', ['MIIEvQIBADANBg']],
  ['NODE_ENV=development\nPORT=3000\nAPP_NAME=knot-shop', []],
  ['POSTGRES_PASSWORD=postgres\nJWT_SECRET=change-me\nAUTH_REQUIRED=enabled', []],
  ['DB_PASSWORD=knot-shop\nDB_USER=knot-shop', []],
  ['SSH_KEY_PATH=keys/deploy\nTOKEN_TTL=3600000\nNEXTAUTH_URL=http://localhost:3000', []],
  ['SECRET=as-in-the-example', []],
] as const)('W3: in %j the secrets are %j', ([text, secrets]) => {
  expect(secretValues(text, 'SECRET=as-in-the-example')).toEqual(secrets);
});

test('W3: every untracked .env counts, however it was saved, and a value outlasts its file', () => {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'belay-env-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const put = (name, text) => {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), text);
  };
  put('.env.test', 'SECRET=committed-1');
  for (const args of [['init'], ['add', '.']]) execFileSync('git', args, { cwd: root, stdio: 'ignore' });
  put('apps/web/.ENV.local', '\ufeffSECRET=nested-1\r\n\r\nTOKEN=nested-2\r\n');
  put('node_modules/x/.env', 'SECRET=packaged-1');
  execFileSync('mkfifo', [join(root, '.env.pipe')]);
  const secrets = new EnvSecrets(root, root);
  secrets.search();
  put('.env', 'SECRET=later-1');
  expect(secrets.values().sort()).toEqual(['later-1', 'nested-1', 'nested-2']);
  put('.env', 'SECRET=later-22');
  expect(secrets.values().sort()).toEqual(['later-1', 'later-22', 'nested-1', 'nested-2']);
});
