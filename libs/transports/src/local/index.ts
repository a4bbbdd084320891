// The local transport: starting the engine on this machine, and connecting to it.

export * from './engine-process.ts';
export * from './launcher.ts';
export * from './listen.ts';
export * from './stop-marker.ts';
export * from './transport.ts';
