export const SWIZZLES = { rgb: "rgb1", rgba: "rgba", r: "rrr1", g: "ggg1", b: "bbb1", a: "aaa1" };
export const CHANNELS = Object.keys(SWIZZLES) as (keyof typeof SWIZZLES)[];

/** A picture with one channel reads better in grey than in red. */
export const channelsFor = (format: string | null | undefined) =>
  /^(VK_FORMAT_|GL_)?(R\d+(_|F$|U?I$|$)|BC4_|EAC_R11_)/.test(format ?? "") ? "r" : "rgb";
