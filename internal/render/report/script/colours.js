import { clusterColour, clusterName, data } from "./data.js";
import { currentLevel, state } from "./state.js";

// A colouring gives each item a code, where 0 is none, and each code a colour. It has groups, or the ends of a ramp.

/** From pale through orange to dark purple, falling steadily in lightness. */
const rampStops = [
  [226, 228, 222],
  [246, 196, 96],
  [232, 112, 66],
  [168, 44, 106],
  [52, 16, 92],
];

export function rampColour(share) {
  const place = share * (rampStops.length - 1);
  const stop = Math.min(Math.floor(place), rampStops.length - 2);
  const mixed = rampStops[stop].map((from, i) => Math.round(from + (rampStops[stop + 1][i] - from) * (place - stop)));
  return `rgb(${mixed.join(" ")})`;
}

function byCluster(level) {
  const groups = level.described.map(({ number, name, size }) => ({
    code: number,
    text: level.k === 1 ? "all items" : clusterName(number),
    more: name,
    count: size,
  }));
  if (level.unlabelled > 0) groups.push({ code: 0, text: clusterName(0), count: level.unlabelled });
  const note = level.described.length < level.k ? `The ${level.described.length} largest of ${level.k} clusters` : "";
  return { title: "Cluster", note, codes: level.clusters, colour: (code) => clusterColour(level, code), groups };
}

function byConfidence(level) {
  return {
    title: "Confidence",
    codes: level.clusters.map((cluster, item) => (cluster === 0 ? 0 : 101 - level.confidences[item])),
    colour: (code) => (code === 0 ? data.none : rampColour((code - 1) / 100)),
    ends: ["1, certain", "0"],
  };
}

function byAnnotation({ name, levels, colours, values }) {
  const counts = new Array(levels.length + 1).fill(0);
  for (const value of values) counts[value]++;
  const groups = levels.map((text, i) => ({ code: i + 1, text, count: counts[i + 1] }));
  if (counts[0] > 0) groups.push({ code: 0, text: "no value", count: counts[0] });
  const note = values.length < data.items ? "Counted among the items on this page" : "";
  return { title: name, note, codes: values, colour: (code) => colours[code - 1] ?? data.none, groups };
}

function byFeature({ name, ends, shades }) {
  return {
    title: name,
    codes: shades,
    colour: (code) => (code === 0 ? data.none : rampColour((code - 1) / 254)),
    ends: [`${ends[0]} or less`, `${ends[1]} or more`],
  };
}

/** Returns the name of the feature that colours the map and an item's value, to the precision of its shade; or nothing. */
export function shadedValue(item) {
  const [kind, place] = state.colouring.split(" ");
  if (kind !== "feature") return null;
  const { name, ends, shades } = data.features[place];
  const [low, high] = ends.map(Number);
  const digits = Math.max(3, Math.min(15, 3 + Math.floor(Math.log10(Math.abs(high / (high - low))))) || 3);
  const between = `about ${Number((low + ((shades[item] - 1) / 254) * (high - low)).toPrecision(digits))}`;
  return [name, { 0: "no value", 1: `${ends[0]} or less`, 255: `${ends[1]} or more` }[shades[item]] ?? between];
}

export function currentColouring() {
  const [kind, place] = state.colouring.split(" ");
  if (kind === "annotation") return byAnnotation(data.annotations[place]);
  if (kind === "feature") return byFeature(data.features[place]);
  return kind === "confidence" ? byConfidence(currentLevel()) : byCluster(currentLevel());
}
