import { data, ids } from "./data.js";
import { clamp, make, name, one } from "./dom.js";
import { currentLevel, state, watch } from "./state.js";
import { position, projection } from "./viewport.js";

const labelHeight = 21;

/** Some of the items, by which to judge how much a label hides. */
const probes = ids.map((_, item) => item).filter((item) => item % Math.ceil(ids.length / 1500) === 0);

/** Returns the room that a label of so many characters takes: at a cluster's heart or, if it would hide much there, above or below. */
function labelBox(p, dots, cluster, characters) {
  const width = 14 + 7 * characters;
  const x = clamp(p.x(cluster.heart), width / 2, p.width - width / 2);
  const boxes = [0, 21, -21, 35, -35, 50, -50, 65, -65].map((lift) => {
    const y = clamp(p.y(cluster.heart) - lift, labelHeight / 2, p.height - labelHeight / 2);
    return { x, y, width };
  });
  if (cluster.size < data.items / 100) return boxes[1]; // too small for the probes to tell
  const tolerated = Math.floor((0.06 * probes.length * cluster.size) / data.items);
  const hidden = boxes.map((box) => Math.max(tolerated, dots.filter((dot) => collide(box, dot)).length));
  return boxes[hidden.indexOf(Math.min(...hidden))];
}

const collide = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < labelHeight;

/** Numbers the clusters, largest first, and then names those that have room. */
function showLabels() {
  const p = projection();
  const inSight = ({ heart }) =>
    Math.abs(p.x(heart) / p.width - 0.5) < 0.5 && Math.abs(p.y(heart) / p.height - 0.5) < 0.5;
  const clusters = currentLevel().described.filter((cluster) => cluster.heart >= 0 && inSight(cluster));
  const dots = probes.map((item) => ({ x: p.x(item), y: p.y(item), width: 6 }));
  const labels = [];
  const isFree = (box, own) => !labels.some((other) => other !== own && collide(box, other.box));
  for (const cluster of currentLevel().k > 1 ? clusters.sort((a, b) => b.size - a.size) : []) {
    const box = labelBox(p, dots, cluster, String(cluster.number).length);
    if (isFree(box)) labels.push({ cluster, box, words: [] });
  }
  const hasRoomForNames = p.width * state.view.scale > 500 && state.colouring === "cluster";
  for (const label of labels.filter(({ cluster }) => hasRoomForNames && cluster.name)) {
    const box = labelBox(p, dots, label.cluster, `${label.cluster.number} ${label.cluster.name}`.length);
    if (isFree(box, label)) Object.assign(label, { box, words: [name(label.cluster.name)] });
  }
  const elements = labels.map(({ cluster, box, words }) => {
    const element = make("div", {}, make("b", {}, String(cluster.number)), ...words);
    element.style.borderColor = cluster.colour;
    position(element, box.x, box.y, p);
    return element;
  });
  one("#labels").replaceChildren(...elements);
}

export function startLabels() {
  watch(["level", "colouring", "view"], showLabels);
}
