import { asFailure } from "../api/client";
import type { ServerNode } from "../api/types";
import { poll } from "../live/poll";
import type { Context } from "../page";

/** Which node runs each zone. A server on SQLite is never asked, and names none. */
export class Placement {
  private nodes: ServerNode[] = [];

  constructor(private readonly context: Context) {}

  watch(listener: () => void): void {
    const { client, monitor } = this.context;
    if (!monitor.status?.node) return;
    poll(this.context, {
      // Without the database no node is named, and the map of a zone that runs here stays live.
      load: () =>
        client.get<{ nodes: ServerNode[] }>("nodes").catch((thrown: unknown) => {
          if (asFailure(thrown).status !== 503) throw thrown;
          return { nodes: [] };
        }),
      show: ({ nodes }) => {
        this.nodes = nodes;
        listener();
      },
    });
  }

  nodeOf(key: string, instance = ""): string | undefined {
    const zone = instance ? `${key}/${instance}` : key;
    return this.nodes.find(({ zones }) => zones.includes(zone))?.name;
  }

  /** No zone has more, wherever it runs. */
  get mostPlayers(): number {
    const own = this.context.monitor.status?.players ?? 0;
    return Math.max(own, ...this.nodes.map(({ players }) => players));
  }
}
