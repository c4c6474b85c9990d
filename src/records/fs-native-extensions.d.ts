// Its version is pinned: the prebuilt addon of 1.6.0 crashes Node 20 as it loads.
declare module "fs-native-extensions" {
  /** Takes an exclusive lock, or gives false where another descriptor has one. */
  export function tryLock(descriptor: number): boolean;
}
