// The stage's colours, in sRGB from 0 to 1.

/** @type {(hex: number) => number[]} */
const rgb = (hex) => [hex >> 16, (hex >> 8) & 255, hex & 255].map((part) => part / 255);

const light = {
  zenith: rgb(0xdde6f0),
  horizon: rgb(0xf5f6f7),
  floor: rgb(0xe7e9ec),
  grid: rgb(0x55657a),
  neutral: rgb(0xb4bcc7),
  water: rgb(0x62b0d4),
  zone: rgb(0x2fa58b),
  joint: rgb(0x4a5568),
  force: rgb(0xf2600c),
  torque: rgb(0x8b5cf6),
  ghost: rgb(0x7d8ca6),
  accent: rgb(0x2b7fff),
};

/** @typedef {typeof light} Theme */

/** @type {Record<"light" | "dark", Theme>} */
export const THEMES = {
  light,
  dark: {
    zenith: rgb(0x10141b),
    horizon: rgb(0x1c222c),
    floor: rgb(0x303845),
    grid: rgb(0x93a4bd),
    neutral: rgb(0x667182),
    water: rgb(0x1f6288),
    zone: rgb(0x4fd1b0),
    joint: rgb(0xc3ccd9),
    force: rgb(0xff8a3d),
    torque: rgb(0xb196ff),
    ghost: rgb(0xc2cfe6),
    accent: rgb(0x6cb2ff),
  },
};
