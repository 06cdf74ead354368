// The stage's GLSL. Colours come in as sRGB, are lit in linear light, and go out as sRGB.

import { TILES } from "./sun.js";

/** @typedef {{vertex: string, fragment: string}} Shader */

const LIGHT = `
uniform vec3 eye, sun;
uniform mat4 toShadow;
uniform float shadowTexel;
uniform highp uvec4 tiles[${(TILES * TILES) / 128}];
uniform highp sampler2DShadow shadows;
out vec4 pixel;

vec3 toLinear(vec3 color) { return pow(max(color, 0.0), vec3(2.2)); }
vec3 toScreen(vec3 color) { return pow(max(color, 0.0), vec3(1.0 / 2.2)); }

float sunlight(vec3 point, vec3 normal) {
  vec3 place = (toShadow * vec4(point + normal * shadowTexel * 3.5, 1.0)).xyz;
  float outside = smoothstep(0.85, 1.0, max(abs(place.x), abs(place.y)));
  if (outside == 1.0) return 1.0;
  place = min(place * 0.5 + 0.5, 1.0);
  ivec2 tile = min(ivec2(place.xy * ${TILES}.0), ${TILES - 1});
  int bit = tile.y * ${TILES} + tile.x;
  if ((tiles[bit >> 7][(bit >> 5) & 3] >> (bit & 31) & 1u) == 0u) return 1.0;
  vec2 texel = 1.0 / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int i = 0; i < 12; i++) {
    float angle = 2.39996 * float(i);
    vec2 offset = vec2(cos(angle), sin(angle)) * sqrt((float(i) + 0.5) / 12.0) * 3.0;
    lit += textureLod(shadows, vec3(place.xy + offset * texel, place.z), 0.0);
  }
  return mix(lit / 12.0, 1.0, outside);
}`;

const INSTANCE = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in mat3x4 rows;
layout(location = 5) in vec4 paint;
layout(location = 6) in vec4 style; // stretch, marking, selected
uniform mat4 toClip;

vec3 placed() { return vec4(position + vec3(0.0, sign(position.y) * style.x, 0.0), 1.0) * rows; }`;

/** @type {Shader} */
export const SHADOW = {
  vertex: `${INSTANCE}
void main() {
  gl_Position = paint.a < 0.5 ? vec4(2.0, 2.0, 2.0, 1.0) : toClip * vec4(placed(), 1.0);
  // Clamp to the shadow map's near plane, so that what lies in front of it still casts a shadow.
  gl_Position.z = max(gl_Position.z, -1.0);
}`,
  fragment: "void main() {}",
};

/** How a layer of solids is shaded. */
export const FINISH = { lit: 0, veil: 1, marker: 2 };

/** @type {Shader} */
export const SOLID = {
  vertex: `${INSTANCE}
layout(location = 7) in vec2 uv;
layout(location = 8) in vec3 vertexColor;
uniform float tinted;
out vec3 point, facing, tint;
out vec2 onImage;
centroid out vec3 local;
flat out vec4 color;
flat out vec2 marks;
void main() {
  mat3 axes = transpose(mat3(rows));
  mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
  facing = cofactors * normal;
  facing /= max(length(facing), 1e-30);
  point = placed();
  local = position;
  color = paint;
  onImage = uv;
  tint = tinted > 0.0 ? vertexColor : vec3(1.0);
  marks = style.yz;
  gl_Position = toClip * vec4(point, 1.0);
}`,
  fragment: `${LIGHT}
uniform float finish, strength, textured, cutoff, blends;
uniform vec3 accent;
uniform sampler2D image;
in vec3 point, facing, tint;
in vec2 onImage;
centroid in vec3 local;
flat in vec4 color;
flat in vec2 marks;

void main() {
  vec3 normal = normalize(gl_FrontFacing ? facing : -facing);
  vec3 view = normalize(eye - point);
  float rim = pow(1.0 - min(abs(dot(normal, view)), 1.0), 2.5);

  vec3 blur = max(fwidth(local), 1e-5);
  vec3 side = clamp(local / blur, -1.0, 1.0);
  vec3 border = 1.0 - smoothstep(0.4, 1.5, (1.0 - abs(local) - 1e-4) / blur);
  // A point on a box is on one border, its face; on an edge it is on two.
  float edge = marks.x == 1.0 ? clamp(border.x + border.y + border.z - 1.0, 0.0, 1.0) : 0.0;
  float mark = 0.0;
  if (marks.x == 2.0) mark = 0.5 + 0.5 * side.x * side.y * side.z;
  if (marks.x == 3.0) mark = clamp((0.12 - abs(local.z)) / blur.z, 0.0, 1.0) * (0.5 + 0.5 * side.x);

  vec3 base = toLinear(color.rgb);
  if (finish == ${FINISH.marker}.0) {
    pixel = vec4(toScreen(base * (0.8 + 0.25 * dot(normal, sun))), strength);
    return;
  }
  if (finish == ${FINISH.veil}.0) {
    float outline = marks.x == 1.0 ? edge : rim;
    pixel = vec4(toScreen(base * (0.85 + 0.2 * dot(normal, sun))), min(color.a * (0.75 + 2.0 * outline), 0.9));
    return;
  }

  float alpha = color.a;
  if (textured > 0.0) {
    vec4 texel = texture(image, onImage);
    if (texel.a < cutoff) discard;
    base *= toLinear(texel.rgb);
    alpha *= mix(1.0, texel.a, blends);
  }
  base *= tint;
  base = mix(base, base * 0.62, mark);
  base = mix(base, base * 1.15 + 0.06, edge * 0.7);
  float direct = max(dot(normal, sun), 0.0);
  if (direct > 0.0) direct *= sunlight(point, normal);
  vec3 ambient = mix(vec3(0.25, 0.235, 0.22), vec3(0.47, 0.5, 0.56), normal.y * 0.5 + 0.5);
  vec3 light = ambient + vec3(0.72, 0.68, 0.6) * direct + 0.12 * max(dot(normal, view), 0.0);
  float gloss = 0.2 * direct * pow(max(dot(normal, normalize(sun + view)), 0.0), 48.0);
  vec3 shade = base * light + gloss + 0.05 * rim;
  shade = mix(shade, toLinear(accent), marks.y * min(0.14 + 1.4 * rim + edge, 1.0));
  pixel = vec4(toScreen(shade), alpha);
}`,
};

/** @type {Shader} */
export const SKY = {
  vertex: `
out float height;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  height = corner.y;
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}`,
  fragment: `
uniform vec3 zenith, horizon;
in float height;
out vec4 pixel;
void main() { pixel = vec4(mix(horizon, zenith, height * height), 1.0); }`,
};

/** @type {Shader} A disc of an infinite plane, which fades towards its edge. */
export const PLANE = {
  vertex: `
uniform mat4 toClip, toWorld;
uniform vec2 centre;
uniform float radius;
out vec3 point;
out vec2 place;
void main() {
  place = centre + radius * (vec2(gl_VertexID >> 1, gl_VertexID & 1) * 2.0 - 1.0);
  point = (toWorld * vec4(place.x, 0.0, place.y, 1.0)).xyz;
  gl_Position = toClip * vec4(point, 1.0);
}`,
  fragment: `${LIGHT}
uniform mat4 toWorld;
uniform vec2 centre;
uniform vec3 color, ink;
uniform float radius, cell, fineness, opacity, ruling, ripple;
in vec3 point;
in vec2 place;

float grid(float size) {
  vec2 blur = fwidth(place) / size;
  vec2 line = 1.0 - min(abs(fract(place / size + 0.5) - 0.5) / blur, 1.0);
  // Lines fade out before they crowd into a moiré.
  line *= 1.0 - smoothstep(0.04, 0.25, blur);
  return max(line.x, line.y);
}

void main() {
  float away = distance(place, centre) / radius;
  float lines = max(max(0.6 * fineness * grid(cell), mix(0.6, 1.0, fineness) * grid(10.0 * cell)), grid(100.0 * cell));
  lines *= ruling * (1.0 - smoothstep(0.1, 0.7, away));
  vec3 shade = toLinear(color);
  if (opacity > 0.0) shade *= mix(vec3(0.54, 0.57, 0.64), vec3(1.0), sunlight(point, toWorld[1].xyz));
  if (ripple > 0.0) {
    vec2 wave = place / (0.04 * radius);
    shade *= 1.0 + ripple * sin(3.0 * wave.x + 1.5 * sin(1.3 * wave.y)) * sin(2.1 * wave.y + sin(wave.x));
  }
  float cover = mix(opacity, 1.0, lines);
  pixel = vec4(mix(toScreen(shade), ink, lines / max(cover, 1e-4)), cover * (1.0 - smoothstep(0.2, 1.0, away)));
}`,
};

/** @type {Shader} Segments of a width in CSS pixels. */
export const LINE = {
  vertex: `
layout(location = 2) in vec4 start;
layout(location = 3) in vec4 end;
layout(location = 4) in vec4 pen;
uniform mat4 toClip;
uniform vec2 canvas;
out vec4 color;
void main() {
  vec4 a = toClip * vec4(start.xyz, 1.0), b = toClip * vec4(end.xyz, 1.0);
  vec2 along = (b.xy * a.w - a.xy * b.w) * canvas;
  along /= max(length(along), 1e-20);
  bool first = gl_VertexID < 2;
  gl_Position = first ? a : b;
  gl_Position.xy += vec2(-along.y, along.x) * (float(gl_VertexID & 1) * 2.0 - 1.0) * pen.w / canvas * gl_Position.w;
  color = vec4(pen.rgb, first ? start.w : end.w);
}`,
  fragment: `
in vec4 color;
out vec4 pixel;
void main() { pixel = color; }`,
};
