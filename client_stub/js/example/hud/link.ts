import type { Client } from "troupe-client";
import { byId, setText } from "../dom.js";

// Even a quiet world sends something every 0.3 s. Checks are counted, not seconds, so that a page
// that was itself stalled does not blame the server.
const checkMs = 250;
const silentChecks = 6;

/** The client waits 15 s before it calls a link dead, and a player wants to know sooner. */
export function watchLink(client: Client): void {
  let received = 0;
  let silence = 0;
  setInterval(() => {
    if (client.closed) return;
    const { status, rtt_ms, counters } = client.status();
    silence = counters.bytes_received === received ? silence + 1 : 0;
    received = counters.bytes_received;
    let trouble = "";
    if (status !== "playing") trouble = "Connection lost. Reconnecting…";
    else if (silence >= silentChecks) trouble = "The server is not answering…";
    setText("link", trouble);
    setText("ping", trouble ? "offline" : `${rtt_ms} ms`);
    byId("game", HTMLElement).classList.toggle("offline", trouble !== "");
  }, checkMs);
}
