// CSS lays the tiles out, and Jounce's springs carry each from where it is to where it belongs.

import { POSE_SIZE, Scene } from "jounce";

const grid = /** @type {HTMLElement} */ (document.getElementById("tiles"));
const tiles = Array.from({ length: 12 }, (_, i) => {
  const tile = Object.assign(document.createElement("button"), { textContent: String(i + 1) });
  tile.style.setProperty("--shade", `${(100 * i) / 11}%`);
  return grid.appendChild(tile);
});

const measure = () => tiles.map((tile) => [tile.offsetLeft, tile.offsetTop, 0]);
let slots = measure();
const source = await (await fetch("tiles.jnc")).text();
const scene = await Scene.create(source, { name: "tiles.jnc", params: { slots } });

/** @param {HTMLElement[]} first The tiles to put in front of the others. */
function arrange(first) {
  grid.prepend(...first);
  slots = measure();
  scene.setParam("slots", slots);
}

for (const tile of tiles) {
  tile.onclick = () => {
    arrange([tile]);
    tile.focus();
  };
}
document.getElementById("shuffle")?.addEventListener("click", () => {
  const draws = tiles.map((tile) => ({ tile, draw: Math.random() }));
  arrange(draws.sort((a, b) => a.draw - b.draw).map(({ tile }) => tile));
});
const slider = /** @type {HTMLInputElement} */ (document.querySelector("input"));
slider.oninput = () => scene.setParam("bounce", slider.valueAsNumber);
addEventListener("resize", () => arrange([]));

let before = performance.now();
requestAnimationFrame(function draw(now) {
  scene.advance((now - before) / 1000);
  before = now;
  const poses = scene.poses();
  tiles.forEach((tile, i) => {
    const [x, y, , , , z, w] = poses.subarray(i * POSE_SIZE);
    tile.style.translate = `${x - slots[i][0]}px ${y - slots[i][1]}px`;
    tile.style.rotate = `${2 * Math.atan2(z, w)}rad`;
  });
  requestAnimationFrame(draw);
});
