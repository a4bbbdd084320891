// The messages that carry notes between machines.

export const noteRequests = {};

export const noteMessages = {};
