// The cause and the fix that each kind of machine is given for a sandbox that does not start (X4).
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { diagnoseFailure, diagnoseMissing } from './diagnose.ts';

const STDERR = 'a warning\nbwrap: refused\n';
const OPTIONS =
  '--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
const DOCKER = { '.dockerenv': '' };
const UBUNTU = { 'proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' };
const ALLOWED = {
  'proc/sys/kernel/apparmor_restrict_unprivileged_userns': '0\n',
  'proc/sys/kernel/unprivileged_userns_clone': '1\n',
  'proc/sys/user/max_user_namespaces': '1000\n',
};

function makeRoot(files) {
  const root = mkdtempSync(join(tmpdir(), 'belay-root-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

const diagnose = (files) => diagnoseFailure(STDERR, makeRoot({ ...ALLOWED, ...files }));

test.for([
  ['usr/bin/apt-get', 'apt-get install'],
  ['usr/bin/dnf', 'dnf install'],
  ['usr/bin/pacman', 'pacman -S'],
  ['usr/bin/zypper', 'zypper install'],
  ['sbin/apk', 'apk add'],
])('X4: a missing package is installed with %s', ([path, command]) => {
  const { message, fix } = diagnoseMissing('bubblewrap', makeRoot({ [path]: '' }));
  expect(message).toBe('bubblewrap is not installed');
  expect(fix).toBe(`run \`${process.getuid() === 0 ? '' : 'sudo '}${command} bubblewrap\``);
});

test('X4: with no known installer, the missing package is named', () => {
  expect(diagnoseMissing('util-linux', makeRoot({})).fix).toBe("install your system's util-linux package");
});

test.for(['.dockerenv', 'run/.containerenv'])('X4: a container with /%s needs security options', (marker) => {
  const { message, fix } = diagnose({ [marker]: '' });
  expect(message).toBe('this container does not let bubblewrap run (bwrap: refused)');
  expect(fix).toBe(`start the container with \`${OPTIONS}\``);
});

test.for([
  ['root with no capabilities', 0, '0000000000000000', `${OPTIONS} --cap-add SETFCAP`],
  ["root with Docker's capabilities", 0, '00000000a80425fb', OPTIONS],
  ['another user', 1000, '0000000000000000', OPTIONS],
])('X4: in a container, SETFCAP is asked for only where it is needed: %s', ([, uid, capabilities, options]) => {
  const status = `Name:\tnode\nUid:\t${uid}\t${uid}\t${uid}\t${uid}\nCapEff:\t${capabilities}\n`;
  expect(diagnose({ ...DOCKER, 'proc/self/status': status }).fix).toBe(`start the container with \`${options}\``);
});

test("X4: Ubuntu 24.04 needs AppArmor's profile for bubblewrap", () => {
  const { message, fix } = diagnose(UBUNTU);
  expect(message).toBe('AppArmor does not let bubblewrap run (bwrap: refused)');
  expect(fix).toMatch(
    /install apparmor-profiles && .*extra-profiles\/bwrap-userns-restrict \/etc\/apparmor.d\/ && .*apparmor_parser -r/,
  );
});

test('X4: a container on Ubuntu 24.04 also needs a setting on its host', () => {
  expect(diagnose({ ...DOCKER, ...UBUNTU }).fix).toBe(
    'run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` on the host, ' +
      `and start the container with \`${OPTIONS}\``,
  );
});

test.for([
  ['kernel/unprivileged_userns_clone', 'kernel.unprivileged_userns_clone=1'],
  ['user/max_user_namespaces', 'user.max_user_namespaces=15000'],
])('X4: user namespaces that %s switches off are the first thing to fix', ([path, setting]) => {
  const off = { [`proc/sys/${path}`]: '0\n' };
  const fix = `run \`sudo sysctl -w ${setting}\``;
  expect(diagnose(off)).toMatchObject({ message: 'user namespaces are switched off', fix });
  expect(diagnose({ ...off, ...UBUNTU }).fix).toBe(fix);
  expect(diagnose({ ...off, ...DOCKER }).fix).toBe(`${fix} on the container's host`);
});

test("X4: any other failure is given in bubblewrap's words", () => {
  expect(diagnose({}).message).toBe('bubblewrap failed (bwrap: refused)');
  expect(diagnoseFailure('', makeRoot({})).message).toBe('bubblewrap failed (it gave no reason)');
});
