// A change keeps its idempotency key until the server has said yes or no. However the operator asks
// for it again, even after reloading the page, it is then the same request and happens once.

import { type Answer, asFailure, type Call, type Client } from "../api/client";
import { Kept } from "../ui/kept";

const unanswered = new Kept<{ key: string; call: Call }>("troupe.unanswered");

// randomUUID() exists only on HTTPS and loopback.
function newKey(): string {
  const words = [...crypto.getRandomValues(new Uint32Array(4))];
  return `console-${words.map((word) => word.toString(16).padStart(8, "0")).join("")}`;
}

/** Rewording the reason does not make it another change. */
function intentOf({ method, route, body }: Call): string {
  return JSON.stringify([method, route, { ...body, reason: undefined }]);
}

export async function sendOnce<T>(client: Client, wanted: Call): Promise<Answer<T>> {
  const intent = intentOf(wanted);
  const request = unanswered.get(intent) ?? { key: newKey(), call: wanted };
  unanswered.set(intent, request);
  try {
    const answer = await client.send<T>(request.call, request.key);
    unanswered.set(intent, undefined);
    return answer;
  } catch (thrown) {
    if (!asFailure(thrown).transient) unanswered.set(intent, undefined);
    throw thrown;
  }
}
