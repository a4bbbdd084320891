// The catalogue's entries for notes between machines.

export const noteRefusals = {};
