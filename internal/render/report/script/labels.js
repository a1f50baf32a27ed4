import { ids } from "./data.js";
import { clamp, make, name, one } from "./dom.js";
import { currentLevel, state, watch } from "./state.js";
import { position, projection } from "./viewport.js";

const labelHeight = 21;

/** Returns the room that a label of so many characters takes at a cluster's heart, kept within the plot. */
function labelBox(p, cluster, characters) {
  const width = 14 + 6.5 * characters;
  const lift = ids.length < 500 || cluster.size < ids.length / 100 ? labelHeight : 0; // not over a few dots
  return {
    x: clamp(p.x(cluster.heart), width / 2, p.width - width / 2),
    y: Math.max(p.y(cluster.heart) - lift, labelHeight / 2),
    width,
  };
}

const collide = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < labelHeight;

/** Numbers the clusters, largest first, and then names those that have room. */
function showLabels() {
  const p = projection();
  const inSight = ({ heart }) => Math.abs(p.x(heart) / p.width - 0.5) < 0.5 && Math.abs(p.y(heart) / p.height - 0.5) < 0.5;
  const clusters = currentLevel().described.filter((cluster) => cluster.heart >= 0 && inSight(cluster));
  const labels = [];
  const isFree = (box, own) => !labels.some((other) => other !== own && collide(box, other.box));
  for (const cluster of currentLevel().k > 1 ? clusters.sort((a, b) => b.size - a.size) : []) {
    const box = labelBox(p, cluster, String(cluster.number).length);
    if (isFree(box)) labels.push({ cluster, box, words: [] });
  }
  const hasRoomForNames = p.width * state.view.scale > 500 && state.colouring === "cluster";
  for (const label of labels.filter(({ cluster }) => hasRoomForNames && cluster.name)) {
    const box = labelBox(p, label.cluster, `${label.cluster.number} ${label.cluster.name}`.length);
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
