import { shadedValue } from "./colours.js";
import { clusterColour, clusterName, data, ids, isPlaced } from "./data.js";
import { make, name, one, swatch } from "./dom.js";
import { currentLevel, state, update, watch } from "./state.js";
import { centreOn, position, projection } from "./viewport.js";

/** Returns what the page knows of an item, as the contents of a card. More facts are pairs of a name and contents. */
export function describeItem(item, ...more) {
  const level = currentLevel();
  const cluster = level.clusters[item];
  const facts = [];
  if (level.k > 1 || cluster === 0)
    facts.push(["Cluster", swatch(clusterColour(level, cluster)), clusterName(cluster)]);
  if (cluster > 0 && level.confidences.length > 0)
    facts.push(["Confidence", (level.confidences[item] / 100).toFixed(2)]);
  const shaded = shadedValue(item);
  if (shaded) facts.push(shaded);
  for (const annotation of data.annotations) {
    const value = annotation.values[item] - 1;
    if (value >= 0) facts.push([annotation.name, swatch(annotation.colours[value]), name(annotation.levels[value])]);
  }
  const rows = [...facts, ...more].flatMap(([term, ...contents]) => [
    make("dt", {}, name(term)),
    make("dd", {}, ...contents),
  ]);
  return [make("b", {}, name(ids[item])), make("dl", {}, ...rows)];
}

export function pin(item) {
  update({ pinned: item });
  if (item !== null && isPlaced(item)) centreOn(item);
}

function showCard() {
  const card = one("#card");
  card.hidden = state.pinned === null;
  if (card.hidden) return;
  const close = make("button", { type: "button", ariaLabel: "Close" }, "×");
  close.addEventListener("click", () => pin(null));
  card.replaceChildren(close, ...describeItem(state.pinned));
}

function showRing(ring, item) {
  ring.hidden = item === null || !isPlaced(item);
  if (ring.hidden) return;
  const p = projection();
  position(ring, p.x(item), p.y(item), p);
}

export function startItems() {
  watch(["level", "colouring", "pinned"], showCard);
  watch(["pinned", "view"], () => showRing(one("#pinned"), state.pinned));
  watch(["pointed", "view"], () => showRing(one("#pointed"), state.pointed));
}
