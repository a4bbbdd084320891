// Requests about notes between machines.

export const NOTES = {};
