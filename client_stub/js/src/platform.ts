// All that differs between browsers and Node.

export interface SocketHandlers {
  opened(): void;
  received(bytes: Uint8Array): void;
  /** At most once, and not after `Socket.close`. */
  closed(why: string): void;
}

export interface Socket {
  send(bytes: Uint8Array): void;
  /** Bytes that the network has not yet taken. */
  backlog(): number;
  close(): void;
}

export type Dial = (url: string, handlers: SocketHandlers) => Socket;

// Pages often define a `process` of their own, with nothing but `env`.
const host = globalThis as { process?: { versions?: { node?: unknown } } | null };
const inNode = typeof host.process?.versions?.node === "string";

// The name is a variable so that a bundler for browsers does not follow it.
async function importInNode<Module>(name: string): Promise<Module> {
  return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as Module;
}

export async function readBytes(url: URL): Promise<Uint8Array<ArrayBuffer>> {
  if (inNode && url.protocol === "file:") {
    const files = await importInNode<typeof import("node:fs/promises")>("node:fs/promises");
    return new Uint8Array(await files.readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

export async function loadCrypto(): Promise<Pick<Crypto, "getRandomValues">> {
  return inNode ? (await importInNode<{ webcrypto: Crypto }>("node:crypto")).webcrypto : crypto;
}

export async function loadDial(): Promise<Dial> {
  const Implementation = inNode
    ? (await importInNode<{ WebSocket: typeof WebSocket }>("ws")).WebSocket
    : WebSocket;
  return (url, handlers) => attach(new Implementation(url), handlers);
}

function attach(socket: WebSocket, handlers: SocketHandlers): Socket {
  let why = "the connection closed";
  socket.binaryType = "arraybuffer";
  socket.onopen = () => handlers.opened();
  socket.onmessage = ({ data }: MessageEvent<unknown>) => {
    if (data instanceof ArrayBuffer) handlers.received(new Uint8Array(data));
  };
  // Only Node says why; browsers keep it from the page.
  socket.onerror = (event) => {
    why = "message" in event ? String(event.message) : "the connection failed";
  };
  socket.onclose = ({ reason }) => handlers.closed(reason || why);
  return {
    send: (bytes) => socket.send(bytes),
    backlog: () => socket.bufferedAmount,
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
