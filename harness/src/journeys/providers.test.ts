// Named endpoints, prices and cloud providers, with the real `belay`. Every host is a `.test` name behind a proxy on loopback.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, request as forward, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { makeCertificate } from '../certificate.ts';
import { type Machine, RUNTIMES, type Runtime } from '../machine.ts';
import { bash, type Testbed, test } from './testbed.ts';

const CLOUD = 'https://cloud.test';
const ROLE = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>FROMROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

/** The scripted model and two token services, reachable only through a proxy and with a private authority (T3). */
async function behindProxy(testbed: Testbed, runtime: Runtime, onTestFinished: (close: () => void) => void) {
  const machine = testbed.machine({ runtime });
  const seen: { url: string; headers: IncomingHttpHeaders }[] = [];
  const serve: RequestListener = (request, response) => {
    const { url = '', method, headers } = request;
    if (url.startsWith('/sts')) return void response.end(ROLE);
    if (url === '/token') {
      response.setHeader('content-type', 'application/json');
      return void response.end(JSON.stringify({ access_token: 'from-google', expires_in: 3600 }));
    }
    seen.push({ url, headers });
    const path = url
      .replace(/^\/openai/, '')
      .replace('api-version=v1', '')
      .replace(/^\/v1\/publishers/, '/v1/projects/p/locations/l/publishers');
    request.pipe(
      forward(testbed.model.url + path, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode ?? 0, reply.headers)),
      ),
    );
  };
  const { authority, ...identity } = makeCertificate(machine.root, 'cloud', 'DNS:cloud.test');
  const secure = createTlsServer(identity, serve);
  const proxy = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  Object.assign(machine.env, {
    BELAY_MODEL_URL: '',
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  });
  // The engine starts without these, so that only the conversation's settings can supply them.
  const network = {
    HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    SSL_CERT_FILE: authority,
  };
  await machine.run(['--once', 'start']);
  testbed.model.script('work', [bash('echo "ran $AWS_ACCESS_KEY_ID$WORK_KEY."; cat notes'), { text: 'Done.' }]);
  const work = (model: string, env = {}) =>
    machine.run(['--yes', '--model', model, '--once', 'work'], { env: { ...network, ...env } });
  return { machine, seen, work, network, told: () => JSON.stringify(testbed.model.requests().at(-1)?.messages) };
}

function write(machine: Machine, name: string, text: string): string {
  mkdirSync(join(machine.home, name, '..'), { recursive: true });
  writeFileSync(join(machine.home, name), text);
  return join(machine.home, name);
}

test.for(RUNTIMES)(
  'T3: on %s, Bedrock, Vertex, Azure and Mistral run a tool turn',
  async (runtime, { testbed, expect, onTestFinished }) => {
    const { machine, seen, work, told } = await behindProxy(testbed, runtime, onTestFinished);
    const token = write(machine, 'token', 'made-up');
    write(machine, '.aws/credentials', '[team]\naws_access_key_id = FROMFILE\naws_secret_access_key = s\n');
    const federated = {
      type: 'external_account',
      audience: 'a',
      subject_token_type: 'jwt',
      token_url: `${CLOUD}/token`,
      credential_source: { file: token },
    };
    const aws = { BEDROCK_BASE_URL: CLOUD, AWS_REGION: 'eu-west-1' };
    const role = {
      AWS_WEB_IDENTITY_TOKEN_FILE: token,
      AWS_ROLE_ARN: 'arn:aws:iam::1:role/r',
      AWS_ENDPOINT_URL_STS: `${CLOUD}/sts`,
    };
    const vertex = { VERTEX_BASE_URL: `${CLOUD}/v1` };
    const claude = 'bedrock/global.anthropic.claude-sonnet-5-5';
    const signed = (id: string) => ({
      authorization: expect.stringMatching(`Credential=${id}/\\d+/eu-west-1/bedrock/`),
    });
    const cases: [string, Record<string, string>, object][] = [
      [claude, { ...aws, AWS_ACCESS_KEY_ID: 'FROMENV', AWS_SECRET_ACCESS_KEY: 's' }, signed('FROMENV')],
      ['bedrock/arn:aws:bedrock:eu-west-1:1:profile/x', { ...aws, AWS_PROFILE: 'team' }, signed('FROMFILE')],
      [claude, { ...aws, ...role }, signed('FROMROLE')],
      ['vertex/gemini-3.8-flash', { ...vertex, VERTEX_API_KEY: 'k3y' }, { 'x-goog-api-key': 'k3y' }],
      [
        'vertex/gemini-3.8-flash',
        { ...vertex, GOOGLE_APPLICATION_CREDENTIALS: write(machine, 'google.json', JSON.stringify(federated)) },
        { authorization: 'Bearer from-google' },
      ],
      [
        'azure/gpt-6.2-sol',
        {
          AZURE_OPENAI_ENDPOINT: CLOUD,
          AZURE_OPENAI_API_KEY: 'k3y',
          AZURE_OPENAI_DEPLOYMENT_NAME_MAP: 'gpt-6.2-sol=mine',
        },
        { 'api-key': 'k3y' },
      ],
      [
        'mistral/mistral-medium-latest',
        { MISTRAL_BASE_URL: CLOUD, MISTRAL_API_KEY: 'k3y' },
        { authorization: 'Bearer k3y' },
      ],
    ];
    for (const [model, env, headers] of cases) {
      const outcome = await work(model, env);
      expect(outcome, `${model}: ${outcome.stderr}`).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('Done.'),
      });
      expect(seen.splice(0), model).toMatchObject([{ headers }, { headers }]);
      expect(told(), model).toContain(`ran ${env.AWS_ACCESS_KEY_ID ?? ''}.`);
    }
    expect(testbed.model.requests().map(({ model }) => model)).toContain('mine');
    expect((await work(claude, { ...aws, AWS_PROFILE: 'absent' })).stderr).toMatch(
      /no usable credentials .*absent.*aws sso login/,
    );
    expect((await work('vertex/m', { ...vertex, GOOGLE_APPLICATION_CREDENTIALS: token })).stderr).toMatch(
      /token is not JSON/,
    );
    expect(seen).toEqual([]);

    // Google's library looks at the engine's own environment too.
    await machine.output(['engine', 'stop']);
    const google = { ...vertex, GOOGLE_APPLICATION_CREDENTIALS: join(machine.home, 'google.json') };
    expect(await work('vertex/gemini-3.8-flash', google)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Done.'),
    });
  },
);

test('E4: named endpoints speak each protocol, hide their keys, and count against a spending limit', async ({
  testbed,
  expect,
  onTestFinished,
}) => {
  const { machine, seen, work, told, network } = await behindProxy(testbed, 'node', onTestFinished);
  const key = 'k3y-0f-a-real-length';
  const headers = {
    'openai-chat': 'authorization',
    'openai-responses': 'authorization',
    anthropic: 'x-api-key',
    gemini: 'x-goog-api-key',
  };
  const tables = Object.keys(headers).map(
    (name) =>
      `[endpoints.my-${name}]\nurl = "${CLOUD}${name === 'gemini' ? '' : '/v1'}"\nprotocol = "${name}"\nkey = "${key}"\n`,
  );
  const paid = `[endpoints.paid]\nurl = "${CLOUD}/v1"\nkey_variable = "WORK_KEY"\nprice = { input = 1e6, output = 1e6 }\n`;
  write(machine, '.belay/config.toml', `${tables.join('')}${paid}[endpoints.saved]\nurl = "${CLOUD}/v1"\n`);
  write(machine, 'app/notes', key);
  for (const [name, header] of Object.entries(headers)) {
    expect(await work(`my-${name}/m`, { WORK_KEY: 'an0ther-real-key' }), name).toMatchObject({ status: 0 });
    expect(seen.at(-1)?.headers[header]).toContain(key);
    expect(told()).toMatch(/ran \..*redacted by belay/);
    expect(told()).not.toContain(key);
  }
  const login = await machine.run(['login', 'saved'], { env: network, input: `${key}-2` });
  expect(login, login.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('The key was not tried') });
  expect(await work('saved/m')).toMatchObject({ status: 0 });
  expect(seen.at(-1)?.headers.authorization).toBe(`Bearer ${key}-2`);
  expect((await work('paid/m')).stderr).toContain('needs a key: set WORK_KEY');

  await machine.run(['policy', 'init']);
  await machine.run(['policy', 'add', 'velocity.max_spend_per_window', '1']);
  seen.length = 0;
  expect(await work('my-anthropic/m')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no price is known for my-anthropic\/m.*\[prices\]/),
  });
  expect(seen).toEqual([]);
  expect(await work('my-anthropic/m', { BELAY_MODEL_PRICES: 'my-anthropic/m=0,0' })).toMatchObject({ status: 0 });
  expect((await work('paid/m', { WORK_KEY: key })).stderr).toMatch(/of \$1.00 was spent/);
});
