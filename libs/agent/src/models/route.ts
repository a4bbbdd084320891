// How the agent reaches a host: by the proxy and the authorities of its conversation's settings (T3).
export { routeTo } from '@belay/transports/outbound';
