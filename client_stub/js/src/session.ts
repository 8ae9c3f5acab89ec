// One troupe_client and its WebSocket. The library decides when to dial and when to hang up.
import { CharacterRows } from "./characters.js";
import { messageOf } from "./errors.js";
import type { Library } from "./library.js";
import { urlAtNode } from "./options.js";
import type { Dial, Socket } from "./platform.js";
import type { Status } from "./types.js";

const socketOpen = 1;
const socketClose = 2;
const dialTimeoutMs = 10_000;
const chunkBytes = 4096;
// Past this, bytes stay in the library, whose own bound then ends the connection.
const maxBacklogBytes = 1 << 20;

export class Session {
  readonly handle: number;
  readonly rows: CharacterRows;
  #socket: Socket | undefined;
  #dialledAtMs: number | undefined;

  /** `run` is handed all work that the socket starts, and should poll after it. */
  constructor(
    readonly library: Library,
    options: object,
    private readonly url: string,
    private readonly dial: Dial,
    private readonly run: (work: () => void) => void,
  ) {
    this.handle = library.withJson(options, (json) =>
      library.present(library.c.troupe_client_create(json, 0)),
    );
    this.rows = new CharacterRows(library, this.handle);
  }

  /** Moves the characters to now, and does what the library asks of the socket. */
  update(): void {
    const { library } = this;
    const nowMs = performance.now();
    const order = library.check(library.c.troupe_client_update(this.handle, nowMs));
    this.flush();
    if (order === socketOpen) this.#open();
    else if (order === socketClose) this.#hangUp("");
    else if (nowMs - (this.#dialledAtMs ?? nowMs) > dialTimeoutMs) {
      this.#hangUp(`no answer in ${dialTimeoutMs / 1000} s`);
    }
  }

  flush(): void {
    const { library } = this;
    const socket = this.#socket;
    if (!socket || this.#dialledAtMs !== undefined) return;
    library.withBuffer(chunkBytes, (buffer) => {
      while (socket.backlog() < maxBacklogBytes) {
        const size = library.c.troupe_client_take_outgoing(this.handle, buffer, chunkBytes);
        if (library.check(size) === 0) break;
        socket.send(library.bytes(buffer, size).slice());
      }
    });
  }

  read(view: string, args?: object): unknown {
    return this.#read("troupe_client_read", this.handle, view, args);
  }

  readContent(view: string, args: object): unknown {
    const { library } = this;
    const content = library.present(library.c.troupe_client_content(this.handle));
    try {
      return this.#read("troupe_content_read", content, view, args);
    } finally {
      library.c.troupe_content_destroy(content);
    }
  }

  /** The handle is not destroyed: its whole instance is let go, which also works after a trap. */
  close(): void {
    this.#socket?.close();
    this.#socket = this.#dialledAtMs = undefined;
  }

  #read(
    call: "troupe_client_read" | "troupe_content_read",
    handle: number,
    view: string,
    args?: object,
  ): unknown {
    const { library } = this;
    return library.withText(view, (name) =>
      library.withJson(args, (json) => library.json(library.c[call](handle, name, json))),
    );
  }

  #open(): void {
    const { library, handle } = this;
    const url = urlAtNode(this.url, (this.read("status") as Status).node);
    this.#dialledAtMs = performance.now();
    const opened = () => {
      this.#dialledAtMs = undefined;
      library.check(library.c.troupe_client_connected(handle, performance.now()));
    };
    const received = (bytes: Uint8Array) => {
      library.withBytes(bytes, (copy) =>
        library.check(
          library.c.troupe_client_receive(handle, copy, bytes.length, performance.now()),
        ),
      );
    };
    try {
      this.#socket = this.dial(url, {
        opened: () => this.run(opened),
        received: (bytes) => this.run(() => received(bytes)),
        closed: (why) => this.run(() => this.#hangUp(why)),
      });
    } catch (cause) {
      // A browser refuses at once to open ws:// from an https:// page.
      this.#hangUp(messageOf(cause));
    }
  }

  #hangUp(why: string): void {
    const { library } = this;
    this.close();
    library.withText(why.replaceAll("\0", ""), (text) =>
      library.check(library.c.troupe_client_disconnected(this.handle, text, performance.now())),
    );
  }
}
