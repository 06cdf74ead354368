// Reads a binary glTF file and plays its animation, as the glTF 2.0 specification says to.

const WIDTHS = { SCALAR: 1, VEC3: 3, VEC4: 4, MAT4: 16 };
const ARRAYS = { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };

const mix = (a, b, weightA, weightB) => a.map((part, i) => part * weightA + b[i] * weightB);
const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
export const dot = (a, b) => a.reduce((sum, part, i) => sum + part * b[i], 0);
export const distance = (a, b) => Math.hypot(...mix(a, b, 1, -1));

function slerp(a, b, share) {
  const angle = Math.acos(Math.min(dot(a, b), 1));
  if (angle < 1e-3) return mix(a, b, 1 - share, share);
  return mix(a, b, Math.sin((1 - share) * angle) / Math.sin(angle), Math.sin(share * angle) / Math.sin(angle));
}

export class Glb {
  constructor(bytes) {
    const length = bytes.readUInt32LE(12);
    this.json = JSON.parse(bytes.toString("utf8", 20, 20 + length));
    this.buffer = new Uint8Array(bytes.subarray(28 + length)).buffer;
    this.read = [];
    this.tracks = new Map();
    const { channels = [], samplers } = this.json.animations?.[0] ?? {};
    for (const { target, sampler } of channels) this.tracks.set(`${target.node} ${target.path}`, samplers[sampler]);
  }

  /** The index of the first node of this name, or -1. */
  find(name) {
    return this.json.nodes.findIndex((node) => node.name === name);
  }

  /** An accessor's items, each as an array. */
  items(index) {
    if (this.read[index]) return this.read[index];
    const { bufferView, componentType, count, type } = this.json.accessors[index];
    const width = WIDTHS[type];
    const parts = new ARRAYS[componentType](this.buffer, this.json.bufferViews[bufferView].byteOffset, count * width);
    this.read[index] = Array.from({ length: count }, (_, i) => [...parts.subarray(i * width, (i + 1) * width)]);
    return this.read[index];
  }

  /** A node's "translation", "rotation" or "scale". */
  at(node, path, time) {
    const track = this.tracks.get(`${node} ${path}`);
    const neutral = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
    if (!track) return this.json.nodes[node][path] ?? neutral[path];
    const [times, values] = [this.items(track.input), this.items(track.output)];
    const next = times.findIndex(([key]) => key > Math.fround(time));
    if (next <= 0) return values.at(next);
    const [from, to] = [values[next - 1], values[next]];
    if (track.interpolation === "STEP") return from;
    const share = (Math.fround(time) - times[next - 1][0]) / (times[next][0] - times[next - 1][0]);
    return path === "rotation" ? slerp(from, to, share) : mix(from, to, 1 - share, share);
  }

  /** A point of a node's frame, in its parent's. */
  place(node, point, time) {
    const turn = this.at(node, "rotation", time);
    const scaled = this.at(node, "scale", time).map((factor, i) => factor * point[i]);
    const turned = mix(scaled, cross(turn, mix(cross(turn, scaled), scaled, 1, turn[3])), 1, 2);
    return mix(turned, this.at(node, "translation", time), 1, 1);
  }

  /** Where the vertices of a skinned node are, if each has one joint. */
  vertices(node, time) {
    const { joints, skeleton, inverseBindMatrices } = this.json.skins[this.json.nodes[node].skin];
    const { attributes } = this.json.meshes[this.json.nodes[node].mesh].primitives[0];
    return this.items(attributes.POSITION).map(([x, y, z], index) => {
      const [joint] = this.items(attributes.JOINTS_0)[index];
      const matrix = this.items(inverseBindMatrices)[joint];
      const local = [0, 1, 2].map((i) => matrix[i] * x + matrix[4 + i] * y + matrix[8 + i] * z + matrix[12 + i]);
      return this.place(skeleton, this.place(joints[joint], local, time), time);
    });
  }
}
