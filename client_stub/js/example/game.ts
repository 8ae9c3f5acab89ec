// Ties a client that is playing to the keyboard, the panel and the map, until it closes.
import type { Character, Client } from "troupe-client";
import { byId, setText } from "./dom.js";
import { listenToKeys } from "./keyboard.js";
import { nearbyAction } from "./nearby.js";
import { showPanel } from "./panel.js";
import { View } from "./view.js";

const toastMs = 5000;

export function play(client: Client): void {
  const view = new View(client);
  const over = new AbortController();
  let self: Character | undefined;
  let lastHeading: number | undefined;
  let toastTimer: number | undefined;

  const send = (line: string) => {
    setText("toast", "");
    client.command(line).catch((error: unknown) => {
      setText("toast", error instanceof Error ? error.message : String(error));
      clearTimeout(toastTimer);
      toastTimer = window.setTimeout(() => setText("toast", ""), toastMs);
    });
  };
  const nearby = () => self && nearbyAction(self, view.zone, view.things);

  showPanel(client, send);
  listenToKeys(
    {
      steer(controls) {
        lastHeading = controls.heading ?? lastHeading;
        client.setControls({ ...controls, heading: lastHeading ?? self?.yaw ?? 0 });
      },
      actions: {
        Space: () => send("jump"),
        KeyC: () => send(self?.stance === "stand" ? "stance crouch" : "stance stand"),
        KeyE: () => {
          const action = nearby();
          if (action) send(action.line);
        },
      },
    },
    over.signal,
  );

  const drawFrame = (nowMs: number) => {
    if (client.closed) return;
    const characters = client.frame();
    self = characters.find((character) => character.self);
    view.draw(characters, self?.position ?? view.zone.spawn, nowMs / 1000);
    const { status, rtt_ms } = client.status();
    setText(
      "status",
      status === "playing" ? `${characters.length} in view · ${rtt_ms} ms` : "Reconnecting…",
    );
    setText("nearby", nearby()?.label ?? "use what is near");
    requestAnimationFrame(drawFrame);
  };
  requestAnimationFrame(drawFrame);
  client.on("close", () => over.abort());
  byId("map", HTMLElement).focus();
}
