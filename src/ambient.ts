/** What the published declarations name beyond ES2022, so that they compile whichever `lib` and `types` a user has. */
/// <reference lib="esnext.disposable" preserve="true" />

declare global {
  // These merge with those of the DOM or of Node.js.
  interface Blob {}
  interface URL {}
}

export {};
