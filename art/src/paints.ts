import { paint } from "./surface.js";

export const INK = paint("fixed_ink", "#241c1a");
export const WHITE = paint("fixed_white", "#f6f2ea");
export const IVORY = paint("fixed_ivory", "#eadfc0");
export const GOLD = paint("fixed_gold", "#e2b448", "polished");
export const STRAP = paint("fixed_strap", "#47301f");
export const FLAME = paint("fixed_flame", "#ffa133", "glowing");

export const STEEL = paint("steel", "#c3cad3", "polished");
export const IRON = paint("iron", "#69707c", "polished");
export const WOOD = paint("wood", "#8f6238");
export const LEATHER = paint("leather", "#8a5833");
export const STRAW = paint("straw", "#d9bb6c");
export const RED = paint("red", "#b5352f");
