import { type Child, h } from "../ui/dom";
import { field } from "../ui/parts";
import type { Action } from "./runner";

const defaultReason = "console";

export interface Note {
  input: HTMLInputElement;
  field: HTMLElement;
}

/** Why a transaction is made. No player is shown it. */
export function ledgerNote(): Note {
  const input = h("input", { placeholder: defaultReason, maxlength: 256 });
  return { input, field: field("Reason, for the ledger", input) };
}

/** Makes a transaction of one op, and says what its result means. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- `tell` names it
export type Transact = <Result>(op: object, tell: (result: Result) => Child[]) => Promise<unknown>;

export function transaction<Result>(
  note: Note,
  op: object,
  tell: (result: Result) => Child[],
  subject?: string,
): Action<{ results: [Result] }> {
  const body = { reason: note.input.value.trim() || defaultReason, ops: [op] };
  return {
    request: { method: "POST", route: "transactions", body },
    done: ({ results }) => tell(results[0]),
    // There is only one op, and the page says whose it is.
    explain: ({ message }) => {
      const told = message.replace(/^ops\[0\]: /, "");
      return subject ? told.replace(`${subject}: `, "") : told;
    },
  };
}
