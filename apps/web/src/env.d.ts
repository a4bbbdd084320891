// What the bundler supplies.
declare const BELAY_VERSION: string;
declare module '*.css';
