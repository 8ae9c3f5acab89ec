import type { Diagnostic } from "./types";

// The server gives up on a request after 10 s, and says so.
const patienceMs = 12_000;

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

export class Client {
  constructor(
    private readonly token: string,
    private readonly onUnauthorized: () => void = () => undefined,
  ) {}

  get<T>(route: string): Promise<T> {
    return this.send(route, "GET", {}, null);
  }

  post<T>(route: string, body: object, headers: Record<string, string> = {}): Promise<T> {
    const typed = { ...headers, "Content-Type": "application/json" };
    return this.send(route, "POST", typed, JSON.stringify(body));
  }

  private async send<T>(
    route: string,
    method: string,
    headers: Record<string, string>,
    body: string | null,
  ): Promise<T> {
    let response: Response;
    let answer: unknown;
    try {
      // Relative, so that a proxy may serve the console under a prefix.
      response = await fetch(`v1/${route}`, {
        method,
        headers: { ...headers, Authorization: `Bearer ${this.token}` },
        body,
        signal: AbortSignal.timeout(patienceMs),
      });
      answer = await response.json();
    } catch {
      throw new Failure(0, { error: "no_answer", message: "The server did not answer." });
    }
    if (response.status === 401) this.onUnauthorized();
    if (!response.ok) throw new Failure(response.status, answer as ErrorBody);
    return answer as T;
  }
}
