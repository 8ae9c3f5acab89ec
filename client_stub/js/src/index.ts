import { Client } from "./client.js";
import type { ConnectOptions } from "./options.js";

export type * from "./catalog.js";
export { Client, type Reply } from "./client.js";
export type * from "./commands.js";
export { type ErrorCode, TroupeError } from "./errors.js";
export type { ActionEvent, Change, ClientEvents, Listener, Notice } from "./events.js";
export type { ConnectOptions, Controls, Creation, Login, Report } from "./options.js";
export { newGuestSecret } from "./options.js";
export type * from "./types.js";

/** The same as {@link Client.connect}. */
export function connect(options: ConnectOptions): Promise<Client> {
  return Client.connect(options);
}
