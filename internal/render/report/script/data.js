import { one } from "./dom.js";

/** What data.go wrote. An item is known by its place in these lists. */
export const data = JSON.parse(one("#data").textContent);

/** The whole length of an axis, as in data.go. */
export const axisSteps = 10000;

function bytes(base64) {
  const text = atob(base64 ?? "");
  const values = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) values[i] = text.charCodeAt(i);
  return values;
}

for (const level of data.levels) {
  level.confidences = bytes(level.confidences);
  level.byNumber = new Map(level.described.map((cluster) => [cluster.number, cluster]));
}
for (const annotation of data.annotations) annotation.values = bytes(annotation.values);
for (const feature of data.features) feature.shades = bytes(feature.shades);

export const ids = one("#items pre")
  .textContent.split("\n")
  .slice(0, -1)
  .map((line) => line.slice(line.lastIndexOf("\t") + 1));

export const isPlaced = (item) => data.x.places[item] >= 0 && data.y.places[item] >= 0;

export function clusterColour(level, number) {
  if (number === 0) return data.none;
  return level.byNumber.get(number)?.colour ?? data.palette[(number - 1) % data.palette.length];
}

export const clusterName = (number) => (number === 0 ? "no cluster" : String(number));
