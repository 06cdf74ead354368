// What a film holds. Y is up, units are SI, quaternions are [x, y, z, w], and colours are sRGB from 0 to 1.

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {[number, number, number, number]} Quat */

/**
 * Round shapes are centred and stand along y, and `height` is the full height. A plane is at y = 0.
 * @typedef {{kind: "ball", radius: number}
 *   | {kind: "box", size: Vec3}
 *   | {kind: "capsule" | "cylinder" | "cone", radius: number, height: number}
 *   | {kind: "mesh", positions: Float32Array, indices: Uint32Array}
 *   | Primitive
 *   | {kind: "plane"}} Geometry
 */

/**
 * The triangles of one material of a mesh file.
 * @typedef {object} Primitive
 * @property {"primitive"} kind
 * @property {Float32Array} positions
 * @property {Uint32Array} indices
 * @property {Float32Array} [normals]
 * @property {Float32Array} [colors] In linear light.
 * @property {Float32Array} [uvs] From the image's top left corner.
 * @property {Texture} [texture]
 */

/**
 * @typedef {object} Texture
 * @property {ImageBitmap} image
 * @property {("repeat" | "mirror" | "clamp")[]} wrap Across the image, and down it.
 * @property {boolean} pixelated
 * @property {"opaque" | "blend" | {mask: number}} alpha
 */

/**
 * @typedef {object} Shape
 * @property {number} geometry An index into the film's `geometries`.
 * @property {Vec3} at
 * @property {Quat} rotation
 * @property {Vec3} [color] In place of its body's.
 * @property {number} [opacity] It multiplies its body's.
 * @property {"visual" | "collision"} [role] If it is only drawn, or only collides.
 */

/**
 * @typedef {object} Body
 * @property {number} id A serial number, in order of creation.
 * @property {string} name
 * @property {boolean} named Whether the name was given, and not generated.
 * @property {"dynamic" | "fixed" | "kinematic"} type
 * @property {Shape[]} shapes In the body's frame.
 */

/**
 * A cloth, a soft solid, or one unbroken length of a rope.
 * @typedef {object} Soft
 * @property {string} name
 * @property {"rope" | "cloth" | "solid"} kind
 * @property {number} radius A rope's.
 * @property {Vec3} color
 * @property {number} opacity
 * @property {Uint32Array} indices Triangles: the same array until it tears. A rope has none.
 * @property {Float32Array} positions In the world. A rope's are in order.
 */

/**
 * @typedef {object} Joint
 * @property {"hinge" | "slider" | "weld" | "ball" | "joint" | "tether" | "spring" | "pulley"} kind
 * @property {Vec3} a Its anchors, in the world.
 * @property {Vec3} b
 * @property {Vec3 | null} axis
 */

/**
 * A script's camera.
 * @typedef {object} Shot
 * @property {string} name
 * @property {Float32Array} pose It looks along -z.
 * @property {number} fov Vertical, in radians.
 * @property {number} focus How far off the thing is that it looks at, or 0 if there is none.
 */

/** @typedef {"xy" | "xz" | "yz"} ScenePlane */
/** @typedef {{name: string, shape: Shape}} Zone */
/** @typedef {{name: string, level: number | null, shape: Shape | null}} Medium */
/** @typedef {{body: number, point: Vec3 | null, force: Vec3, torque: Vec3}} Load */
/** @typedef {{name: string, text: string}} Source */

/**
 * A part of the source with this index, in UTF-16 units.
 * @typedef {{source: number, start: number, end: number}} Span
 */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} unit Empty if there is none, or it is unknown.
 * @property {Float32Array} values By step, from the film's first; NaN where there is none.
 */

/** @typedef {number | boolean | string | number[]} Setting A string may be a keyword, without its colon. */

/**
 * @typedef {object} Param A `param` that a control can set.
 * @property {string} name
 * @property {number} order Its place in the order of declaration.
 * @property {Setting} value In `unit`, as is the range.
 * @property {[number, number] | null} range
 * @property {string} unit As written in the script. Empty for a bare number.
 * @property {boolean} isWhole Whether its slider moves in whole numbers.
 * @property {string} doc
 */

/**
 * @typedef {object} Frame
 * @property {number} step
 * @property {number} time
 * @property {Body[]} bodies The same array for as long as the same bodies exist.
 * @property {Float32Array} poses Seven for each body: position and rotation.
 * @property {Float32Array} looks Seven for each body: colour, opacity and scale. A red of -1 is the theme's neutral.
 * @property {Soft[]} softs
 * @property {Joint[]} joints
 * @property {Zone[]} zones
 * @property {Medium[]} media
 * @property {Shot | null} camera The one that is looked through.
 * @property {ScenePlane | null} plane That of a scene in two dimensions.
 * @property {Load[]} loads Those of actions and actuators in the last step.
 * @property {Source[]} sources The texts as they read at this step.
 * @property {Span[]} running The forms of those texts that are running.
 * @property {Param[]} params With their values at this step.
 */

export {};
