// Thin wrappers of WebGL's programs and buffers.

import { TEXTURE_UNIT } from "./textures.js";

/** @import { Mesh } from "./mesh.js" */
/** @import { Shader } from "./shaders.js" */

/** @typedef {Record<string, number | ArrayLike<number>>} Uniforms Floats, vectors, matrices by rows, and bits. */

/** A vertex's attributes, with their locations and widths. An instance's lie between them. */
const VERTEX_ATTRIBUTES = /** @type {const} */ ([["positions", 0, 3], ["normals", 1, 3], ["uvs", 7, 2], ["colors", 8, 3]]);
const FIRST_INSTANCE_ATTRIBUTE = 2;

export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Shader} shader
   */
  constructor(gl, { vertex, fragment }) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const logs = [vertex, fragment].map((source, i) => {
      const shader = gl.createShader(i === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
      if (!shader) return "";
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(`a shader did not compile: ${logs.join("")}${gl.getProgramInfoLog(this.#program)}`);
    }
    gl.useProgram(this.#program);
    gl.uniform1i(gl.getUniformLocation(this.#program, "image"), TEXTURE_UNIT);
  }

  /** @param {Uniforms} uniforms Those that the program lacks are ignored. */
  use(uniforms) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.#program, name));
      const location = this.#locations.get(name);
      if (!location) continue;
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value instanceof Uint32Array) gl.uniform4uiv(location, value);
      else if (value.length === 2) gl.uniform2fv(location, Array.from(value));
      else if (value.length === 3) gl.uniform3fv(location, Array.from(value));
      else gl.uniformMatrix4fv(location, true, Array.from(value));
    }
  }
}

/** Buffers to draw from: instances, and the mesh that they repeat. */
export class Batch {
  /** How many instances it holds. */
  count = 0;

  #gl;
  #array;
  #width;
  #buffers;
  /** @type {Mesh | null} */
  mesh = null;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} vectors How many vec4s make an instance.
   */
  constructor(gl, vectors) {
    this.#gl = gl;
    this.#array = gl.createVertexArray();
    this.#width = 4 * vectors;
    const [instances, positions, normals, uvs, colors, indices] = Array.from({ length: 6 }, () => gl.createBuffer());
    this.#buffers = { instances, positions, normals, uvs, colors, indices };
    gl.bindVertexArray(this.#array);
    gl.bindBuffer(gl.ARRAY_BUFFER, instances);
    for (let i = 0; i < vectors; i++) {
      gl.enableVertexAttribArray(FIRST_INSTANCE_ATTRIBUTE + i);
      gl.vertexAttribPointer(FIRST_INSTANCE_ATTRIBUTE + i, 4, gl.FLOAT, false, 16 * vectors, 16 * i);
      gl.vertexAttribDivisor(FIRST_INSTANCE_ATTRIBUTE + i, 1);
    }
  }

  /** @param {Mesh} mesh */
  setMesh(mesh) {
    const gl = this.#gl;
    const usage = mesh.deforms ? gl.DYNAMIC_DRAW : gl.STATIC_DRAW;
    this.mesh = mesh;
    gl.bindVertexArray(this.#array);
    for (const [name, location, width] of VERTEX_ATTRIBUTES) {
      const numbers = mesh[name];
      if (!numbers) {
        gl.disableVertexAttribArray(location);
        continue;
      }
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers[name]);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, usage);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, gl.FLOAT, false, 0, 0);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#buffers.indices);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, mesh.indices, usage);
  }

  /** @param {Float32Array} numbers */
  setInstances(numbers) {
    const gl = this.#gl;
    this.count = numbers.length / this.#width;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.instances);
    gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.DYNAMIC_DRAW);
  }

  /** With no mesh, each instance is a quad that the shader places. */
  draw() {
    const gl = this.#gl;
    gl.bindVertexArray(this.#array);
    if (this.mesh && !this.mesh.twoSided) gl.enable(gl.CULL_FACE);
    if (this.mesh) gl.drawElementsInstanced(gl.TRIANGLES, this.mesh.indices.length, gl.UNSIGNED_INT, 0, this.count);
    else gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, this.count);
    gl.disable(gl.CULL_FACE);
  }

  dispose() {
    this.#gl.deleteVertexArray(this.#array);
    for (const buffer of Object.values(this.#buffers)) this.#gl.deleteBuffer(buffer);
  }
}
