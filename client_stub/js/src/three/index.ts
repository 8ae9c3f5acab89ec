// troupe-client/three: characters for three.js. docs/three.md is its manual.
export type { Playing } from "./animator.js";
export { Cast } from "./cast.js";
export { Puppet } from "./puppet.js";
export { Wardrobe, type WardrobeOptions } from "./wardrobe.js";
