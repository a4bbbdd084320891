// Outbound connections through an environment's proxy (T3), and HTTP servers on loopback (S6).
export { post } from './post.ts';
export { probe } from './probe.ts';
export { BadProxy } from './proxy.ts';
export { type Route, routeTo } from './route.ts';
