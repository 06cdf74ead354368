// Jounce moves the bodies, and three.js draws them.

import { POSE_SIZE, Scene } from "jounce";
import * as THREE from "three";
import { dispose, objectOf } from "./meshes.js";

const scene = await Scene.create(await (await fetch("crates.jnc")).text(), { name: "crates.jnc" });

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const score = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;

const camera = new THREE.PerspectiveCamera();
camera.position.set(3, 2.6, 7.5);
camera.lookAt(0, 1.1, 0);
new ResizeObserver(() => {
  renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.fov = camera.aspect < 1 ? 60 : 36;
  camera.updateProjectionMatrix();
}).observe(canvas);

const sun = new THREE.DirectionalLight("white", 1.8);
sun.position.set(-4, 8, 6);
sun.castShadow = true;
sun.shadow.mapSize.set(2048, 2048);
sun.shadow.normalBias = 0.02;
const world = new THREE.Scene().add(sun, new THREE.HemisphereLight("white", "#8d96a3", 1.7));
world.background = new THREE.Color("#e9edf1");
world.fog = new THREE.Fog("#e9edf1", 12, 35);

/** By the bodies' ids. @type {Map<number, THREE.Object3D>} */
const objects = new Map();

/** @param {Float64Array} ids */
function matchBodies(ids) {
  const living = new Set(ids);
  for (const [id, object] of objects) {
    if (!living.has(id) && objects.delete(id)) dispose(object);
  }
  if (objects.size === ids.length) return;
  for (const body of scene.bodies().filter(({ id }) => !objects.has(id))) {
    const object = objectOf(body);
    objects.set(body.id, object);
    world.add(object);
  }
}

const timer = new THREE.Timer();
renderer.setAnimationLoop((now) => {
  for (const { type, data } of scene.advance(timer.update(now).getDelta()).events) {
    if (type === "score") score.value = data.down;
  }
  const [ids, poses] = [scene.ids(), scene.poses()];
  matchBodies(ids);
  ids.forEach((id, i) => {
    objects.get(id)?.position.fromArray(poses, i * POSE_SIZE);
    objects.get(id)?.quaternion.fromArray(poses, i * POSE_SIZE + 3);
  });
  renderer.render(world, camera);
});

canvas.onclick = ({ offsetX, offsetY }) => {
  const pointer = new THREE.Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
  const caster = new THREE.Raycaster();
  caster.setFromCamera(pointer, camera);
  const along = (/** @type {number} */ distance) => caster.ray.at(distance, new THREE.Vector3()).toArray();
  scene.emit("throw", { from: along(1.5), to: along(camera.position.length()) });
};
