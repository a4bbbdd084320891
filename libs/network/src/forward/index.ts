// What both ends of a forwarded port use.
export * from './loopback.ts';
export * from './multiplexer.ts';
