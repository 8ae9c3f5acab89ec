/** Values that are made when first wanted, and dropped when the last user has let go. */
export class Shared<Value> {
  readonly #entries = new Map<string, { value: Value; users: number }>();

  constructor(private readonly drop: (value: Value) => void) {}

  acquire(key: string, make: () => Value): Value {
    const entry = this.#entries.get(key) ?? { value: make(), users: 0 };
    this.#entries.set(key, entry);
    entry.users++;
    return entry.value;
  }

  release(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry || --entry.users > 0) return;
    this.#entries.delete(key);
    this.drop(entry.value);
  }
}
