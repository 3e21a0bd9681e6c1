/** Colours for data. They are mid-tones, so that they carry dark text and suit both themes. */

const PALETTE = [
  "#6f9df0",
  "#ee9259",
  "#5cbf95",
  "#b392ea",
  "#dfb850",
  "#5bbcd0",
  "#e885a8",
  "#a3bd62",
  "#c59c7d",
  "#8f95e6",
  "#e57f78",
  "#7fb2ad",
];
export const NEUTRAL = "#969dab";

/** A category keeps its colour from one capture to the next. */
const CATEGORIES = ["Scene", "VFX", "Terrain", "PostProcess", "UI", "Compute", "Character"];

const SHADOWS = new Map([
  ["Scene(Shadow)", "#647fae"],
  ["Terrain(Shadow)", "#5b937c"],
  ["Character(Shadow)", "#b0718a"],
]);

export const colorAt = (index: number) => PALETTE[index % PALETTE.length] ?? NEUTRAL;

export function categoryColor(category: string | null | undefined): string {
  if (!category || category === "Other") return NEUTRAL;
  const shadow = SHADOWS.get(category);
  if (shadow) return shadow;
  const known = CATEGORIES.indexOf(category);
  if (known >= 0) return colorAt(known);
  const hash = [...category].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return colorAt(CATEGORIES.length + (hash % (PALETTE.length - CATEGORIES.length)));
}

/** Orange above the median and blue below it, full at 32 times either way. */
export function heatColor(ratio: number, intensity = 1): string {
  const strength = Math.min(1, Math.abs(Math.log2(ratio)) / 5);
  const [tone, most] = ratio > 1 ? ["--cost", 42] : ["--accent", 22];
  return `color-mix(in srgb, var(${tone}) ${Math.round(strength * most * intensity)}%, var(--raised))`;
}
