// Work, fighting and emotes. Each lasts about as long as the verb or emote that plays it.

import { cycle, feet, gesture, hands, keyed, type Change, type Hand } from "./pose.js";
import { CROUCHING, GUARDING, KNEELING } from "./stances.js";

const WOUND_UP: Change = { spine: [-8, -30, 0], right: [0.3, 0.6, 0.25, -25, -15, 45] };
const STRUCK: Change = {
  hips: [0, -0.14, 0.1],
  tilt: [8, 10, 0],
  spine: [14, 22, 0],
  head: [-14, -25, 0],
  left: [0.4, -0.6, -0.1, 20, 0, 0],
  right: [0.15, -0.1, 0.95, 10, 15, 65],
};

/** `strike` is the body's: how far into the attack its blow lands. */
export function attack(strike: number) {
  const through: Change = { ...STRUCK, right: [-0.3, -0.6, 0.65, 20, 20, 65] };
  return keyed(
    1,
    GUARDING,
    [0, {}],
    [strike - 0.16, WOUND_UP],
    [strike, STRUCK],
    [strike + 0.14, through],
    [1, {}],
  );
}

const SHIELDED: Change = {
  hips: [0, -0.15, -0.05],
  left: [-0.3, 0, 0.6, 70, 0, 0],
  right: [0, 0.1, 0.7, 30, 50, 10],
};
export const block = keyed(1, GUARDING, [0, {}], [0.15, SHIELDED], [0.8, SHIELDED], [1, {}]);

const REELING: Change = {
  hips: [0, -0.05, -0.07],
  spine: [-16, 8, 0],
  head: [18, 0, 0],
  ...hands([0.35, -0.6, 0.4, 20, 0, 0]),
};
export const flinch = keyed(0.4, {}, [0, {}], [0.3, REELING], [1, {}]);

export const cast = cycle(
  1,
  { ...GUARDING, spine: [-4, 8, 0], right: [0.3, -0.3, 0.6, 10, 0, 15] },
  { left: [0.05, 0.15, 0.92, 20, 80, 0] },
  { left: [0.25, 0.35, 0.8, 20, 80, 0], spine: [-8, 4, 0] },
  { left: [0.3, 0.05, 0.85, 20, 80, 0] },
);

const AXE_BACK: Change = { ...WOUND_UP, left: [-0.5, 0.1, 0.55, 30, 0, 0] };
const AXE_IN: Change = {
  spine: [18, 18, 0],
  left: [-0.4, -0.4, 0.6, 20, 0, 0],
  right: [-0.1, -0.25, 0.9, 20, 25, 45],
};
export const chop = keyed(1, GUARDING, [0, AXE_IN], [0.6, AXE_BACK], [0.8, AXE_IN], [1, AXE_IN]);

const STOOPING: Change = { ...CROUCHING, hips: [0, -0.3, -0.14], tilt: [38, 0, 0] };
const DOWN_LOW: Hand = [0, -0.3, 0.93, 10, 40, 20];
const GATHERED: Hand = [-0.15, -0.45, 0.45, 30, 0, 0];
export const harvest = cycle(
  2,
  { ...STOOPING, head: [-15, 0, 0] },
  { left: DOWN_LOW, right: GATHERED },
  hands(DOWN_LOW),
  { ...hands(GATHERED), tilt: [18, 0, 0] },
);
export const pickUp = gesture(0.8, STOOPING, { right: DOWN_LOW });
export const craft = cycle(
  0.67,
  { ...KNEELING, left: [-0.2, -0.4, 0.8, 20, 70, 0] },
  { right: [0.1, 0.15, 0.6, 10, 0, 0] },
  { right: [-0.1, -0.4, 0.75, 10, 0, 35] },
);
export const interact = gesture(
  1,
  { spine: [8, 12, 0], head: [8, -10, 0] },
  { right: [0, -0.2, 0.9, 15, 60, 10] },
  { right: [0, -0.3, 0.85, 15, 10, 10] },
);
export const drink = gesture(
  1,
  {},
  { right: [-0.3, 0.1, 0.42, 30, 20, 20] },
  { right: [-0.3, 0.3, 0.36, 55, 40, 0], head: [-25, 0, 0] },
);
export const climb = cycle(
  1,
  {},
  { left: [0, 0.8, 0.5, 0, 0, 0], right: [0, 0, 0.6, 0, 0, 0], rightFoot: [0, 0.35, 0.3, 0, 5] },
  { left: [0, 0, 0.6, 0, 0, 0], right: [0, 0.8, 0.5, 0, 0, 0], leftFoot: [0, 0.35, 0.3, 0, 5] },
);

const twice = (...changes: Change[]) => [...changes, ...changes];

export const yes = gesture(1.5, {}, ...twice({ head: [26, 0, 0] }, { head: [-10, 0, 0] }));
export const no = gesture(1.5, {}, ...twice({ head: [4, 35, 0] }, { head: [4, -35, 0] }));
export const celebrate = gesture(
  2,
  { head: [-18, 0, 0] },
  ...twice(
    { hips: [0, -0.14, 0], ...hands([0.4, 0.25, 0.35, 0, 0, 0]) },
    { hips: [0, 0.14, 0], ...hands([0.4, 0.88, 0.2, 0, 0, 0]), ...feet([0.02, 0.17, 0, 35, 6]) },
  ),
);
export const cry = gesture(
  3,
  { head: [24, 0, 0], ...hands([-0.25, 0.12, 0.42, 10, -50, 0]) },
  ...twice(...twice({ spine: [12, 0, 0] }, { spine: [19, 0, 0] })),
);
export const surprise = gesture(
  1.5,
  { hips: [0, -0.06, -0.1], spine: [-14, 0, 0], ...hands([0.45, 0.15, 0.35, 0, 60, 0]) },
  {},
  { head: [8, 0, 0] },
);
export const wave = gesture(
  1.5,
  { head: [0, 0, -6] },
  ...twice({ right: [0.3, 0.6, 0.3, -10, 50, 0] }, { right: [0.7, 0.45, 0.3, -10, 50, 0] }),
);
export const handshake = gesture(
  2,
  { spine: [8, 12, 0], head: [0, -12, 0] },
  ...twice({ right: [-0.15, -0.4, 0.8, 10, 0, 10] }, { right: [-0.15, -0.56, 0.74, 10, 0, 10] }),
);

/** Two beats of the fist, and then the hand is shown, turned by `twist`. */
function shoot(ahead: number, twist: number) {
  const beats = twice({ right: [0, -0.1, 0.5, 10, 0, 0] }, { right: [-0.1, -0.5, 0.6, 10, 0, 0] });
  const shown: Change = { right: [-0.1, -0.35, ahead, 10, twist, 0] };
  return gesture(1.5, { left: [-0.3, -0.6, 0.55, 20, -80, 0] }, ...beats, shown, shown);
}
export const rock = shoot(0.65, 0);
export const paper = shoot(0.9, 90);
export const scissors = shoot(0.9, -30);

export const talk = cycle(
  3,
  {},
  { right: [0.3, -0.55, 0.55, 0, -60, 0], head: [4, -6, 3] },
  { right: [0.1, -0.45, 0.6, 10, -20, 0], head: [-4, 0, 0] },
  { ...hands([0.4, -0.55, 0.5, 0, -70, 0]), head: [5, 6, -4] },
  { left: [0.1, -0.55, 0.55, 10, -30, 0], head: [-3, 0, 0] },
);

const RAISED: Hand = [0.45, 0.75, 0.25, 0, 0, 0];
const ON_THE_HIP: Hand = [0.05, -0.75, 0.08, 75, 0, 0];
const DIPPED: Change = { hips: [0, -0.15, 0], ...hands([0.1, -0.2, 0.5, 30, 0, 0]) };
export const dance = cycle(
  1.6,
  feet([0.08, 0, 0.02, 0, 15]),
  {
    ...{ hips: [0.1, -0.03, 0], tilt: [0, 15, 8], spine: [0, 0, -4] },
    ...{ left: RAISED, right: ON_THE_HIP, rightFoot: [0.05, 0.14, 0.14, 30, 20] },
  },
  DIPPED,
  {
    ...{ hips: [-0.1, -0.03, 0], tilt: [0, -15, -8], spine: [0, 0, 4] },
    ...{ left: ON_THE_HIP, right: RAISED, leftFoot: [0.05, 0.14, 0.14, 30, 20] },
  },
  DIPPED,
);
