import { newGuestSecret } from "troupe-client";

// "WS://Host:7450/" and "ws://host:7450" are one server. A path may lead to another, behind a proxy.
function canonical(address: string): string {
  try {
    const { protocol, host, pathname, search } = new URL(address);
    return `${protocol}//${host}${pathname.replace(/\/+$/, "")}${search}`;
  } catch {
    return address; // `connect` says what is wrong with it
  }
}

/** One for each server, so that none learns the secret of another. */
export async function guestSecret(address: string): Promise<string> {
  const key = (spelling: string) => `troupe secret ${spelling}`;
  // An earlier page kept it under the address as it was typed, and that one's characters still count.
  const kept = [address, canonical(address), `${canonical(address)}/`]
    .map((spelling) => localStorage.getItem(key(spelling)))
    .find((secret) => secret !== null);
  if (kept !== undefined) return kept;
  const secret = await newGuestSecret();
  localStorage.setItem(key(canonical(address)), secret);
  return secret;
}
