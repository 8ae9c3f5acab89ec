/** Named values that outlive a reload of the page, but not the tab or a sign-out. */
export class Kept<T> {
  constructor(private readonly storageKey: string) {}

  get(name: string): T | undefined {
    return this.all().get(name);
  }

  set(name: string, value: T | undefined): void {
    const all = this.all();
    if (value === undefined) all.delete(name);
    else all.set(name, value);
    if (all.size === 0) this.clear();
    else sessionStorage.setItem(this.storageKey, JSON.stringify([...all]));
  }

  clear(): void {
    sessionStorage.removeItem(this.storageKey);
  }

  private all(): Map<string, T> {
    return new Map(JSON.parse(sessionStorage.getItem(this.storageKey) ?? "[]") as [string, T][]);
  }
}
