import { clusterColour, clusterName, data, ids } from "./data.js";
import { counted, make, name, one, swatch } from "./dom.js";
import { pin } from "./items.js";
import { currentLevel, state, update, watch } from "./state.js";

const matchesListed = 6;

const folded = (text) => text.normalize("NFKC").toLowerCase();

let foldedIds;

/** Returns the items whose ids hold a text, in any case. One whose id is the text comes first. */
function search(text) {
  foldedIds ??= ids.map(folded);
  const wanted = folded(text);
  const rank = (item) => Number(ids[item] !== text) + Number(foldedIds[item] !== wanted);
  return ids
    .map((_, item) => item)
    .filter((item) => foldedIds[item].includes(wanted))
    .sort((a, b) => rank(a) - rank(b));
}

function matchEntry(item) {
  const cluster = currentLevel().clusters[item];
  const entry = make(
    "button",
    { type: "button", className: "entry" },
    swatch(clusterColour(currentLevel(), cluster)),
    make("span", { className: "text" }, name(ids[item])),
    make("span", { className: "count" }, cluster === 0 ? clusterName(0) : `cluster ${cluster}`),
  );
  entry.addEventListener("click", () => pin(item));
  entry.addEventListener("pointerenter", () => update({ pointed: item }));
  entry.addEventListener("pointerleave", () => update({ pointed: null }));
  return entry;
}

function showMatches() {
  const { matches } = state;
  if (matches === null) return one("#found").replaceChildren();
  let text = matches.length === 1 ? "1 item matches." : `${counted(matches.length)} items match.`;
  if (ids.length < data.items) text += ` This page holds ${counted(ids.length)} of the items; labels.csv has them all.`;
  one("#found").replaceChildren(make("p", {}, text), ...matches.slice(0, matchesListed).map(matchEntry));
}

export function startSearch() {
  const field = one("#search");
  field.addEventListener("input", () => {
    const text = field.value.trim();
    const matches = text === "" ? null : search(text);
    update({ matches, group: null });
    const isSure = matches?.length === 1 || (matches?.length > 1 && ids[matches[0]] === text);
    pin(isSure ? matches[0] : null);
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter") pin(state.matches?.[0] ?? null);
  });
  watch(["level", "matches"], showMatches);
}
