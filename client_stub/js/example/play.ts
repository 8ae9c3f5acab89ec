// Ties a client that is playing to the stage, the controls and the panels.
import type { Client } from "troupe-client";
import type { Wardrobe } from "troupe-client/three";
import { Actions } from "./controls/actions.js";
import { Driver } from "./controls/driver.js";
import { listenToKeys } from "./controls/keyboard.js";
import { listenToStick, listenToTaps } from "./controls/pointer.js";
import { byId, messageOf } from "./dom.js";
import { Game } from "./game.js";
import { listenToChat } from "./hud/chat.js";
import { watchLink } from "./hud/link.js";
import { keepLogs, tell } from "./hud/log.js";
import { Nameplates } from "./hud/nameplates.js";
import { Panels } from "./hud/panels.js";
import { showStatus } from "./hud/status.js";
import { TradeWindow } from "./hud/trade.js";
import { isSaltmarsh, Saltmarsh } from "./saltmarsh.js";
import { Stage } from "./world/stage.js";

const refreshMs = 200;

/** `fps` caps how often the scene is drawn, for a machine without a GPU. With 0 it never is. */
export function play(client: Client, wardrobe: Wardrobe, fps: number): Stage {
  const game = new Game(client);
  const canvas = byId("world", HTMLCanvasElement);
  const stage = new Stage(game, wardrobe, canvas);
  const driver = new Driver(game);
  const plates = new Nameplates(game, stage);
  const panels = new Panels(game);
  const trade = new TradeWindow(game);
  const saltmarsh = isSaltmarsh(game) ? new Saltmarsh(game, panels, plates) : undefined;
  const actions = new Actions(game, driver, panels, saltmarsh);

  keepLogs(game);
  watchLink(client);
  listenToChat(game, panels, saltmarsh);
  listenToStick(byId("stick", HTMLElement), driver);
  listenToTaps(canvas, (x, y) => actions.tap(stage.pick(x, y)));
  const jump = (byId("jump", HTMLElement).onclick = () => driver.jump());
  listenToKeys(driver, {
    Space: jump,
    KeyC: () => actions.crouch(),
    KeyE: () => actions.nearby()[0]?.run(),
    KeyF: () => actions.attack(),
    KeyQ: () => actions.nextTarget(),
    KeyB: () => panels.toggle("gear"),
    KeyR: () => panels.toggle("recipes"),
    KeyG: () => panels.toggle("emotes"),
    KeyH: () => panels.toggle("help"),
    Enter: () => byId("line", HTMLElement).focus(),
    Escape: () => {
      if (!panels.close()) game.targetEntity = undefined;
    },
  });

  const refresh = () => {
    if (client.closed) return;
    showStatus(game);
    actions.show();
    panels.show();
    trade.show();
  };
  setInterval(refresh, refreshMs);
  for (const type of ["sheet", "offers", "chest"] as const) client.on(type, refresh);

  let drawnAtMs = -Infinity;
  const draw = () => {
    try {
      stage.draw();
      const portrait = panels.isOpen("gear") && stage.drawPortrait();
      if (portrait) document.body.style.setProperty("--portrait", `url(${portrait})`);
    } catch (error) {
      fps = 0;
      tell(`The world cannot be drawn: ${messageOf(error)}`);
    }
  };
  const frame = (nowMs: number) => {
    if (client.closed) return;
    requestAnimationFrame(frame);
    game.characters = stage.cast.update();
    const { self } = game;
    if (!self) return;
    driver.update(self, stage.heading, nowMs);
    stage.follow(self);
    plates.update(nowMs);
    if (fps > 0 && nowMs - drawnAtMs >= 1000 / fps) {
      drawnAtMs = nowMs;
      draw();
    }
  };
  requestAnimationFrame(frame);
  canvas.focus();
  return stage;
}
