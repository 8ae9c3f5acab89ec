import { ask } from "../act/dialog";
import { path } from "../api/client";
import type { ServerNode } from "../api/types";
import type { Context } from "../page";
import { plural } from "../ui/format";
import { paragraph } from "../ui/parts";

export function askDrain(context: Context, { name, zones, players }: ServerNode): void {
  const load = `${plural(zones.length, "zone")} and ${plural(players, "player")}`;
  ask(context, {
    title: `Drain the node ${name}?`,
    body: [
      paragraph(`Its ${load} move to the other nodes.`),
      paragraph("It takes no zone again until it is restarted, which the console cannot do."),
    ],
    verb: "Drain",
    danger: true,
    action: () => ({
      request: { method: "POST", route: path`nodes/${name}/drain` },
      done: ({ drained }: { drained: boolean }) => [
        drained
          ? `The node ${name} holds nothing now, and can be stopped.`
          : `The node ${name} is still handing over.`,
      ],
    }),
  });
}
