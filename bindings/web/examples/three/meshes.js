// A three.js object for a body of Jounce's.

import * as THREE from "three";

/** @import { Body, Shape } from "jounce" */

/** @param {Shape} shape */
function geometryOf(shape) {
  switch (shape.type) {
    case "ball":
      return new THREE.SphereGeometry(shape.radius);
    case "box":
      return new THREE.BoxGeometry(...shape.size);
    case "capsule":
      return new THREE.CapsuleGeometry(shape.radius, shape.height - 2 * shape.radius, 8, 24);
    case "cone":
      return new THREE.ConeGeometry(shape.radius, shape.height);
    case "cylinder":
      return new THREE.CylinderGeometry(shape.radius, shape.radius, shape.height);
    case "plane":
      return new THREE.PlaneGeometry(200, 200).rotateX(-Math.PI / 2);
    case "mesh":
      return new THREE.BufferGeometry()
        .setAttribute("position", new THREE.Float32BufferAttribute(shape.vertices, 3))
        .setIndex(shape.triangles);
  }
}

/** @param {Body} body */
export function objectOf(body) {
  const meshes = body.shapes.map((shape) => {
    const [r, g, b] = shape.color ?? body.color ?? [0.6, 0.6, 0.6];
    const color = new THREE.Color().setRGB(r, g, b, THREE.SRGBColorSpace);
    const material = new THREE.MeshStandardMaterial({ color, roughness: 0.6, flatShading: shape.type === "mesh" });
    const mesh = new THREE.Mesh(geometryOf(shape), material);
    mesh.position.fromArray(shape.position);
    mesh.quaternion.fromArray(shape.rotation);
    mesh.castShadow = mesh.receiveShadow = true;
    return mesh;
  });
  return new THREE.Group().add(...meshes);
}

/** @param {THREE.Object3D} object */
export function dispose(object) {
  object.removeFromParent().traverse((part) => {
    if (part instanceof THREE.Mesh) [part.geometry, part.material].forEach((held) => held.dispose());
  });
}
