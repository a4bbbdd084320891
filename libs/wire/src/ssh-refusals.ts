// The catalogue's entries for reaching a machine over ssh.

export const sshRefusals = {};
