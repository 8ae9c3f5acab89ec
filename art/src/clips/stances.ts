// Ways to stand, sit, lie, swim and fall, and the passages between them.

import { cycle, feet, hands, held, keyed, passage, type Change } from "./pose.js";

export const GUARDING: Change = {
  hips: [0, -0.09, 0],
  tilt: [4, -15, 0],
  spine: [6, 5, 0],
  head: [-8, 10, 0],
  left: [0, -0.4, 0.55, 40, 0, 0],
  right: [0.2, -0.55, 0.55, 10, 0, 30],
  leftFoot: [0.07, 0, 0.22, 0, 5],
  rightFoot: [0.09, 0, -0.18, 0, 25],
};
export const CROUCHING: Change = {
  hips: [0, -0.42, -0.12],
  tilt: [22, 0, 0],
  spine: [22, 0, 0],
  head: [-32, 0, 0],
  ...hands([0.15, -0.45, 0.65, 20, 0, 20]),
  leftFoot: [0.06, 0, 0.14, 0, 12],
  rightFoot: [0.06, 0.04, -0.12, 22, 12],
};
export const KNEELING: Change = {
  hips: [0, -0.47, -0.05],
  tilt: [12, 0, 0],
  spine: [24, 0, 0],
  head: [12, 0, 0],
  leftFoot: [0.04, 0, 0.36, 0, 8],
  rightFoot: [0, 0.08, -0.4, 75, 0],
};
const PRONE: Change = {
  hips: [0, -0.79, -0.1],
  tilt: [84, 0, 0],
  spine: [-24, 0, 0],
  head: [-45, 0, 0],
  ...hands([0.05, 0.4, 0.6, 15, 60, 30]),
  ...feet([0.07, 0.03, -0.92, 140, 10]),
};
const SEATED: Change = {
  hips: [0, -0.41, -0.28],
  tilt: [-6, 0, 0],
  spine: [9, 0, 0],
  ...hands([-0.06, -0.76, 0.52, 25, 70, 15]),
  ...feet([0.03, 0, 0.14, 0, 6]),
};
const REINS = hands([-0.15, -0.55, 0.65, 15, 10, 20]);
const ON_THE_GROUND: Change = {
  hips: [0, -0.81, -0.15],
  tilt: [-18, 0, 0],
  spine: [26, 0, 0],
  ...hands([0.05, -0.42, 0.84, 30, 70, 10]),
  ...feet([0.03, 0, 0.5, -10, 18]),
};
const SUPINE: Change = {
  hips: [0, -0.82, -0.2],
  tilt: [-88, 0, 0],
  ...hands([0.25, -0.92, -0.05, 40, 0, 60]),
  ...feet([0.05, 0, 0.71, -65, 12]),
};
const AIRBORNE: Change = {
  spine: [6, 0, 0],
  ...hands([0.7, -0.35, 0.25, 10, 0, 0]),
  leftFoot: [0.02, 0.3, 0.16, 20, 6],
  rightFoot: [0.02, 0.16, -0.2, 45, 6],
};
const SPRUNG: Change = { ...CROUCHING, hips: [0, -0.24, -0.06], ...feet([0.03, 0, 0.02, 0, 10]) };

export const idle = held({});
export const holdTorch = held({ left: [0.4, -0.3, 0.62, -10, -10, 35] });
export const holdLantern = held({ left: [0.3, -0.4, 0.72, -10, -8, 10] });
export const guard = held(GUARDING);

export const crouch = held(CROUCHING);
export const crouchEnter = passage(0.4, {}, CROUCHING);
export const crouchExit = passage(0.4, CROUCHING, {});
export const prone = held(PRONE);
export const proneEnter = passage(0.4, {}, CROUCHING, PRONE);
export const proneExit = passage(0.4, PRONE, CROUCHING, {});
export const crawl = cycle(
  1.2,
  PRONE,
  {
    spine: [-24, 0, 10],
    left: [0.05, 0.7, 0.62, 15, 60, 30],
    right: [0.15, 0.1, 0.5, 15, 60, 30],
    rightFoot: [0.16, 0.03, -0.6, 120, 70],
  },
  {
    spine: [-24, 0, -10],
    left: [0.15, 0.1, 0.5, 15, 60, 30],
    right: [0.05, 0.7, 0.62, 15, 60, 30],
    leftFoot: [0.16, 0.03, -0.6, 120, 70],
  },
);

export const sit = held(SEATED);
export const drive = held({ ...SEATED, ...REINS });
export const nodOff = cycle(3, SEATED, {}, { head: [22, 0, 5], spine: [14, 0, 0] });
/** A rider's position is the top of the saddle. */
export const ride = held({ hips: [0, -0.84, 0.03], ...REINS, ...feet([0.25, -0.62, 0.16, 0, 35]) });
export const sitOnGround = held(ON_THE_GROUND);
export const sitOnGroundEnter = passage(1, {}, CROUCHING, ON_THE_GROUND);
export const sitOnGroundExit = passage(1, ON_THE_GROUND, CROUCHING, {});
export const lie = held(SUPINE);
export const lieEnter = passage(1.5, {}, CROUCHING, ON_THE_GROUND, SUPINE);
export const lieExit = passage(1.5, SUPINE, ON_THE_GROUND, CROUCHING, {});

export const jumpStart = passage(0.2, SPRUNG, AIRBORNE);
export const jump = cycle(1, AIRBORNE, {}, hands([0.75, -0.15, 0.25, 10, 0, 0]));
export const jumpLand = keyed(0.4, {}, [0, {}], [0.3, SPRUNG], [1, {}]);

export const turnLeft = turn(1);
export const turnRight = turn(-1);

function turn(side: number) {
  const base: Change = { spine: [0, 12 * side, 0], head: [0, 20 * side, 0] };
  const raised = [0.04, 0.08, 0.04, 10, 15] as const;
  return cycle(0.7, base, {}, { leftFoot: raised }, {}, { rightFoot: raised });
}

// A swimmer's position is on the surface of the water.
export const treadWater = cycle(
  1.6,
  { hips: [0, -1.3, 0], tilt: [12, 0, 0], head: [-14, 0, 0] },
  {
    ...hands([0.8, -0.25, 0.35, 30, 40, 0]),
    leftFoot: [0.05, -1, 0.1, 40, 15],
    rightFoot: [0.05, -1.22, -0.2, 55, 15],
  },
  {
    ...hands([0.15, -0.2, 0.8, 50, 40, 0]),
    leftFoot: [0.05, -1.22, -0.2, 55, 15],
    rightFoot: [0.05, -1, 0.1, 40, 15],
  },
);
export const swim = cycle(
  1.2,
  { hips: [0, -1.08, -0.1], tilt: [78, 0, 0], spine: [-8, 0, 0], head: [-50, 0, 0] },
  { ...hands([-0.15, 0.92, 0.3, 30, 60, 0]), ...feet([-0.02, -0.36, -0.9, 150, 0]) },
  { ...hands([0.8, 0.35, 0.3, 30, 30, 0]), ...feet([0, -0.32, -0.88, 150, 10]) },
  { ...hands([0, -0.05, 0.45, 40, 40, 0]), ...feet([0.2, -0.25, -0.5, 110, 45]) },
);

export const die = keyed(
  1.3,
  {},
  [0, {}],
  [0.2, { spine: [-18, 10, 0], head: [-25, 0, 0], ...hands([0.5, -0.5, 0.4, 20, 0, 0]) }],
  [0.5, { ...ON_THE_GROUND, hips: [0, -0.5, -0.25], ...feet([0.03, 0, 0.2, 0, 15]) }],
  [0.75, { ...SUPINE, head: [20, 0, 0], ...hands([0.8, 0, 0.4, 0, 0, 0]) }],
  [1, { ...SUPINE, head: [0, 40, 0], ...hands([0.9, -0.3, -0.1, 0, 80, 0]) }],
);
