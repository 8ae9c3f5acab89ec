import { loadCatalog } from "./api/catalog";
import { asFailure, Client } from "./api/client";
import { Monitor } from "./api/monitor";
import type { Status } from "./api/types";
import { showShell } from "./shell";
import { showSignIn } from "./sign_in";
import { followTheme } from "./theme";

const tokenKey = "troupe.token";
const wrongToken = "That is not this server's admin token.";

/** Gives what went wrong, if anything did. */
async function signIn(token: string): Promise<string | undefined> {
  // No header could carry it.
  if (!/^[ -~]+$/.test(token)) return wrongToken;
  try {
    const trial = new Client(token);
    const status = await trial.get<Status>("status");
    const catalog = await loadCatalog(trial);
    sessionStorage.setItem(tokenKey, token);

    const session = new AbortController();
    const signOut = (why?: string) => {
      if (session.signal.aborted) return;
      session.abort();
      sessionStorage.removeItem(tokenKey);
      showSignIn(signIn, why);
    };
    const client = new Client(token, () => signOut("The admin token has changed. Sign in again."));
    const monitor = new Monitor(client, status, catalog, session.signal);
    showShell({ client, monitor, signal: session.signal }, signOut);
    return undefined;
  } catch (thrown) {
    const failure = asFailure(thrown);
    if (failure.status !== 401) return failure.message;
    sessionStorage.removeItem(tokenKey);
    return wrongToken;
  }
}

async function start(): Promise<void> {
  followTheme();
  const kept = sessionStorage.getItem(tokenKey);
  if (kept === null) return showSignIn(signIn);
  const problem = await signIn(kept);
  if (problem) showSignIn(signIn, problem);
}

void start();
