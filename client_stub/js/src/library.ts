// Loads troupe.wasm, and carries strings and bytes to and from the C API of troupe.h.
import { messageOf, TroupeError } from "./errors.js";
import { loadCrypto, readBytes } from "./platform.js";

type Pointer = number;
type Handle = number;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Pointer;
  free(pointer: Pointer): void;
  troupe_error_code(): Pointer;
  troupe_error_message(): Pointer;
  troupe_client_create(options: Pointer, cached: Handle): Handle;
  troupe_client_destroy(client: Handle): number;
  troupe_client_join(client: Handle, name: Pointer, create: Pointer): number;
  troupe_client_set_token(client: Handle, token: Pointer): number;
  troupe_client_delete_character(client: Handle, name: Pointer): number;
  troupe_client_link(client: Handle, token: Pointer): number;
  troupe_client_update(client: Handle, nowMs: number): number;
  troupe_client_connected(client: Handle, nowMs: number): number;
  troupe_client_disconnected(client: Handle, why: Pointer, nowMs: number): number;
  troupe_client_receive(client: Handle, bytes: Pointer, size: number, nowMs: number): number;
  troupe_client_take_outgoing(client: Handle, buffer: Pointer, capacity: number): number;
  troupe_client_command(client: Handle, line: Pointer): number;
  troupe_client_send(client: Handle, json: Pointer): number;
  troupe_client_poll(client: Handle): Pointer;
  troupe_client_read(client: Handle, view: Pointer, args: Pointer): Pointer;
  troupe_client_set_controls(
    client: Handle,
    heading: number,
    facing: number,
    gait: number,
    speed: number,
    headPitch: number,
    headYaw: number,
  ): number;
  troupe_client_report(client: Handle, ...positionVelocityAndFlags: number[]): number;
  troupe_client_characters(client: Handle, rows: Pointer, capacity: number, size: number): number;
  troupe_client_content(client: Handle): Handle;
  troupe_content_read(content: Handle, view: Pointer, args: Pointer): Pointer;
  troupe_content_destroy(content: Handle): number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const wasiNotSupported = 52;

let bundled: Promise<WebAssembly.Module> | undefined;

async function compile(source: URL | Uint8Array): Promise<WebAssembly.Module> {
  return WebAssembly.compile(
    source instanceof URL ? await readBytes(source) : new Uint8Array(source),
  );
}

/** One instance of the library. Its memory goes when nothing refers to it any more. */
export class Library {
  private constructor(readonly c: Exports) {}

  static async load(source?: URL | Uint8Array): Promise<Library> {
    try {
      const module = await (source === undefined
        ? (bundled ??= compile(new URL("./troupe.wasm", import.meta.url)))
        : compile(source));
      const random = await loadCrypto();
      const { exports } = await WebAssembly.instantiate(module, {
        env: {
          emscripten_notify_memory_growth: () => undefined,
          getentropy: (buffer: Pointer, size: number) => {
            random.getRandomValues(new Uint8Array(c.memory.buffer, buffer, size));
            return 0;
          },
        },
        // The library does no I/O. The C runtime links these all the same.
        wasi_snapshot_preview1: {
          environ_get: () => wasiNotSupported,
          environ_sizes_get: () => wasiNotSupported,
          fd_close: () => wasiNotSupported,
          fd_seek: () => wasiNotSupported,
          fd_write: () => wasiNotSupported,
          proc_exit: () => {
            throw new TroupeError("internal", "The library stopped: out of memory, or a bug.");
          },
        },
      });
      const c = exports as unknown as Exports;
      c._initialize();
      return new Library(c);
    } catch (cause) {
      bundled = undefined;
      throw new TroupeError("internal", `Cannot load troupe.wasm: ${messageOf(cause)}`, { cause });
    }
  }

  /** Holds until the next call into the library, which may grow the memory. */
  bytes(pointer: Pointer, size?: number): Uint8Array {
    return new Uint8Array(this.c.memory.buffer, pointer, size);
  }

  text(pointer: Pointer): string {
    const rest = this.bytes(pointer);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  /** Passes on a result of the C API, or throws the failure that a negative one stands for. */
  check(result: number): number {
    if (result < 0) throw this.failure();
    return result;
  }

  /** The same for a handle or a string, where 0 is the failure. */
  present(result: Pointer): Pointer {
    if (result === 0) throw this.failure();
    return result;
  }

  json(result: Pointer): unknown {
    return JSON.parse(this.text(this.present(result)));
  }

  allocate(size: number): Pointer {
    const buffer = this.c.malloc(Math.max(size, 1));
    if (buffer === 0) throw new TroupeError("internal", `There is no memory for ${size} bytes.`);
    return buffer;
  }

  withBuffer<Result>(size: number, use: (buffer: Pointer) => Result): Result {
    const buffer = this.allocate(size);
    try {
      return use(buffer);
    } finally {
      this.c.free(buffer);
    }
  }

  withBytes<Result>(bytes: Uint8Array, use: (copy: Pointer) => Result): Result {
    return this.withBuffer(bytes.length, (copy) => {
      this.bytes(copy).set(bytes);
      return use(copy);
    });
  }

  withText<Result>(text: string, use: (copy: Pointer) => Result): Result {
    // C would stop reading there, and act on the first part alone.
    if (text.includes("\0")) throw new TroupeError("bad_request", "Text cannot hold U+0000.");
    return this.withBytes(encoder.encode(`${text}\0`), use);
  }

  /** `undefined` becomes NULL. */
  withJson<Result>(value: object | undefined, use: (copy: Pointer) => Result): Result {
    return value === undefined ? use(0) : this.withText(JSON.stringify(value), use);
  }

  private failure(): TroupeError {
    const code = this.text(this.c.troupe_error_code());
    return new TroupeError(code, this.text(this.c.troupe_error_message()));
  }
}
