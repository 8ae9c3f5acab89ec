import { Runner } from "./act/runner";
import { ignoreHeldEnter } from "./act/steady";
import { asFailure, Client } from "./api/client";
import type { Me, Scope } from "./api/types";
import { Freshness } from "./live/freshness";
import { Monitor } from "./live/monitor";
import { showShell } from "./shell/shell";
import { showSignIn } from "./shell/sign_in";
import { followTheme } from "./shell/theme";
import { fill, h } from "./ui/dom";
import { empty } from "./ui/parts";

const tokenKey = "troupe.token";
const wrongToken = "This server does not know that token.";
const endedToken = "Your token has been ended or changed. Sign in again.";

async function openSession(token: string): Promise<void> {
  const me = await new Client(token).get<Me>("me");
  const may = (...scopes: Scope[]) => scopes.every((scope) => me.scopes.includes(scope));
  const ending = new AbortController();
  const { signal } = ending;
  const signOut = (why?: string) => {
    if (signal.aborted) return;
    ending.abort();
    // With the token go the drafts and unanswered requests, which are not the next person's.
    sessionStorage.clear();
    showSignIn(signIn, why);
  };
  const client = new Client(token, () => signOut(endedToken));
  const monitor = new Monitor(client);
  if (may("read")) await monitor.prepare();
  sessionStorage.setItem(tokenKey, token);
  const freshness = new Freshness(signal);
  monitor.start({ freshness, signal });
  const runner = new Runner(client, freshness);
  showShell({ client, freshness, monitor, runner, me, may, signal }, signOut);
}

/** Gives what went wrong, if anything did. */
async function signIn(token: string, ifUnknown = wrongToken): Promise<string | undefined> {
  // No header could carry it.
  if (!/^[ -~]+$/.test(token)) return ifUnknown;
  try {
    await openSession(token);
    return undefined;
  } catch (thrown) {
    const failure = asFailure(thrown);
    if (failure.status !== 401) return failure.message;
    sessionStorage.clear();
    return ifUnknown;
  }
}

async function start(): Promise<void> {
  followTheme();
  ignoreHeldEnter();
  const kept = sessionStorage.getItem(tokenKey);
  if (kept === null) return showSignIn(signIn);
  fill(document.body, h("div", {}, empty("Waiting for the server…")));
  const problem = await signIn(kept, endedToken);
  if (problem) showSignIn(signIn, problem);
}

void start();
