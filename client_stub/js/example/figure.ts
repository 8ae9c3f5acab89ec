// A character from above. A real game would load the meshes and clips that the appearance and
// activity name; this page has no art, so it makes a colour from each name and a sway from the rest.
import type { Appearance, Attachment, Character, Color, Dye, Region } from "troupe-client";
import { type Brush, hashOf } from "./brush.js";
import { drawProp } from "./scenery.js";

export interface Costume {
  skin: string;
  top: string;
  crown: string;
  trim: string | undefined;
  held: string[];
}

const cloths: Color[] = [
  [186, 74, 62],
  [70, 124, 182],
  [214, 160, 52],
  [58, 142, 134],
  [150, 104, 170],
];

function clothOf(name: string, dye: Dye = [100, 100, 100], shade = 1): string {
  const cloth: number[] = cloths[Math.floor(hashOf(name) * cloths.length)] ?? [];
  return `rgb(${cloth.map((value, channel) => (shade * value * (dye[channel] ?? 100)) / 100).join(" ")})`;
}

export function costumeOf({ regions, attachments, colors, looks }: Appearance): Costume {
  const [head, torso] = Object.values(colors).map((color) => `rgb(${color.join(" ")})`);
  const worn = (piece: Region | Attachment | null | undefined, shade: number) =>
    piece?.item === undefined ? undefined : clothOf(piece.item, piece.dye, shade);
  const hat = regions.head ?? attachments.find(({ slot }) => /hat|skull/.test(slot));
  const human = Object.keys(looks).length > 0;
  const skin = head ?? (human ? `hsl(26 52% ${56 + 20 * hashOf(looks.skin ?? "")}%)` : "#6f9a4e");
  const hair = human ? `hsl(28 40% ${16 + 18 * hashOf(JSON.stringify(looks))}%)` : skin;
  return {
    skin,
    top: torso ?? worn(regions.body, 1) ?? clothOf(JSON.stringify(looks)),
    crown: worn(hat, 0.65) ?? hair,
    trim: worn(regions.acc, 0.55),
    held: attachments
      .filter(({ slot }) => /hand|tool/.test(slot))
      .map(({ item }) => (/torch|lantern/.test(item) ? "#ffb347" : "#dfe5ea")),
  };
}

const size = 1.55;

export function drawFigure(brush: Brush, who: Character, costume: Costume, seconds: number): void {
  const [x, , z] = who.position;
  const moving = who.speed > 0;
  const busy = !moving && !/idle|^sit|^die/.test(who.state);
  const swing =
    moving || busy ? Math.sin((who.elapsed ?? seconds) * (6 + Math.min(who.speed, 6) * 1.5)) : 0;
  const scale = size * who.scale * (who.airborne ? 1.25 : who.stance === "crouch" ? 0.85 : 1);

  brush.oval(who.swimming ? "#ffffff55" : brush.colors.shadow, x + 0.05, z + 0.07, 0.26 * size);
  brush.at(x, z, { yaw: who.yaw, scale: size }, () => {
    if (who.dead) return;
    const color = who.self ? brush.colors.accent : brush.colors.muted;
    brush.line(color, 0.04, [-0.07, 0.44], [0, 0.51], [0.07, 0.44]);
  });
  brush.at(x, z, { yaw: who.yaw + (busy ? 10 * swing : 0), scale }, () => {
    brush.context.globalAlpha = who.dead ? 0.55 : 1;
    if (who.dead || who.stance === "prone") brush.box(costume.top, -0.17, -0.85, 0.34, 0.9, 0.15);
    drawLimbs(brush, who, costume, swing);
    if (costume.trim) brush.oval(costume.trim, 0, -0.11, 0.28, 0.17);
    brush.oval("#00000066", 0, 0, 0.315, 0.205);
    brush.oval(costume.top, 0, 0, 0.295, 0.185);
    brush.at(0, 0.02, { yaw: who.head_yaw }, () => {
      brush.oval(brush.colors.shadow, 0, 0.01, 0.15);
      brush.oval(costume.skin, 0, 0.045, 0.12);
      brush.oval(costume.crown, 0, -0.02, 0.125, 0.11);
    });
    if (who.carrying !== null) brush.at(0, 0.42, { scale: 1 / size }, () => drawProp(brush));
  });
}

function drawLimbs(brush: Brush, who: Character, costume: Costume, swing: number): void {
  for (const [hand, side] of [-1, 1].entries()) {
    const step = who.seat !== null ? 0.2 : who.speed > 0 ? 0.18 * swing * side : 0.08;
    if (!who.swimming) brush.oval(brush.colors.darkWood, 0.11 * side, step, 0.07, 0.11);
    const reach = 0.1 - 0.13 * swing * side;
    const held = costume.held[hand];
    if (held) {
      brush.line(brush.colors.shadow, 0.09, [0.28 * side, reach], [0.3 * side, reach + 0.34]);
      brush.line(held, 0.055, [0.28 * side, reach], [0.3 * side, reach + 0.34]);
    }
    brush.oval(costume.skin, 0.28 * side, reach, 0.065);
  }
}
