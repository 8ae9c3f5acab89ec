/** The codes of this version. A newer server may send others. */
export type ErrorCode =
  | "bad_request"
  | "banned"
  | "bound"
  | "character_limit"
  | "container_cycle"
  | "container_full"
  | "dead"
  | "disconnected"
  | "expectation_failed"
  | "internal"
  | "kicked"
  | "missing_tool"
  | "name_invalid"
  | "name_taken"
  | "no_mana"
  | "not_enough"
  | "not_found"
  | "not_yours"
  | "on_cooldown"
  | "out_of_reach"
  | "prevented"
  | "rate_limited"
  | "replaced"
  | "requirement_unmet"
  | "seat_taken"
  | "refused"
  | "script_error"
  | "server_full"
  | "shutting_down"
  | "slot_blocked"
  | "slot_full"
  | "storage_unavailable"
  | "timed_out"
  | "token_expired"
  | "too_heavy"
  | "too_large"
  | "too_slow"
  | "unauthorized"
  | "version_mismatch"
  | "wrong_body"
  | "wrong_posture"
  | "wrong_slot"
  | (string & {});

/** Every refusal, by the server or by this library. The message is fit to show a player. */
export class TroupeError extends Error {
  override readonly name = "TroupeError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
