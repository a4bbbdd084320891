// Connections to other hosts, through the proxy and with the authorities that an environment names (T3).
export { post } from './post.ts';
export { probe } from './probe.ts';
export { BadProxy } from './proxy.ts';
export { type Route, routeTo } from './route.ts';
