// Starts sshd on one host, and lets another log in to it as `devbox`.
import type { Host } from './host.ts';

export async function startSshd(host: Host): Promise<void> {
  await host.run("ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key", { root: true });
  await host.spawn('sshd', '/usr/sbin/sshd -D -e', /Server listening/, { root: true });
}

/** Does not add the server's host key to known_hosts, so the first login is a true first contact. */
export async function allowLogin(from: Host, to: Host): Promise<void> {
  const key = await from.run("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519; cat ~/.ssh/id_ed25519.pub");
  await to.run('umask 077; mkdir -p ~/.ssh; echo "$KEY" >>~/.ssh/authorized_keys', { env: { KEY: key } });
  await from.write('.ssh/config', `Host devbox\n  HostName ${to.address}\n  User ${await to.run('id -un')}`);
}
