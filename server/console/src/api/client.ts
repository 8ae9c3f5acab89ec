import type { Diagnostic } from "./types";

// The server gives up on a request after 10 s, and says so.
const patienceMs = 12_000;
const longPatienceMs = 120_000;

export const noAnswer = "The server did not answer.";

interface ErrorBody {
  error: string;
  message: string;
  errors?: Diagnostic[];
}

/** The server's refusal, or with status 0 the lack of any answer. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    readonly body: ErrorBody,
  ) {
    super(body.message);
  }

  /** Whether the same request might succeed later, or may already have taken effect. */
  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function asFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  throw thrown;
}

/** A template tag that percent-encodes what is put into a route. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export interface Call {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** Under /v1. */
  route: string;
  body?: object;
  /** The server may rightly take minutes over it. */
  slow?: boolean;
}

export interface Answer<T> {
  value: T;
  /** An earlier request with this key did the work. */
  replayed: boolean;
  /** It is done, but the server is still tidying up after it. */
  unfinished: boolean;
}

export class Client {
  constructor(
    private readonly token: string,
    private readonly onUnauthorized: () => void = () => undefined,
  ) {}

  get<T>(route: string): Promise<T> {
    return this.exchange({ method: "GET", route }, {}, (response) => response.json() as Promise<T>);
  }

  /** The answer's own bytes. */
  download(route: string): Promise<Blob> {
    return this.exchange({ method: "GET", route, slow: true }, {}, (response) => response.blob());
  }

  send<T>(call: Call, key?: string): Promise<Answer<T>> {
    return this.exchange(call, key ? { "Idempotency-Key": key } : {}, async (response) => ({
      value: (await response.json()) as T,
      replayed: response.headers.has("Idempotent-Replayed"),
      unfinished: response.status === 202,
    }));
  }

  private async exchange<T>(
    { method, route, body, slow }: Call,
    headers: Record<string, string>,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    let failure: Failure;
    try {
      // Relative, so that a proxy may serve the console under a prefix.
      const response = await fetch(`v1/${route}`, {
        method,
        headers: {
          ...headers,
          ...(body && { "Content-Type": "application/json" }),
          Authorization: `Bearer ${this.token}`,
        },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(slow ? longPatienceMs : patienceMs),
      });
      if (response.ok) return await read(response);
      failure = new Failure(response.status, (await response.json()) as ErrorBody);
    } catch {
      failure = new Failure(0, { error: "no_answer", message: noAnswer });
    }
    if (failure.status === 401) this.onUnauthorized();
    throw failure;
  }
}
