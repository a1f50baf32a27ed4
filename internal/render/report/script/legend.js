import { currentColouring, rampColour } from "./colours.js";
import { data } from "./data.js";
import { all, counted, make, name, one, swatch } from "./dom.js";
import { currentLevel, state, update, watch } from "./state.js";

function fillMenu(menu) {
  const optionGroup = (label, kind, list) =>
    make("optgroup", { label }, ...list.map((entry, i) => new Option(entry.name, `${kind} ${i}`)));
  menu.append(new Option("Cluster", "cluster"), new Option("Confidence", "confidence"));
  if (data.annotations.length > 0) menu.append(optionGroup("Other columns", "annotation", data.annotations));
  if (data.features.length > 0) menu.append(optionGroup("Markers", "feature", data.features));
}

function groupEntry({ code, text, more, count }, colour) {
  const words = more ? [make("b", {}, text), " ", name(more)] : [name(text)];
  const entry = make(
    "button",
    { type: "button", className: "entry", value: code },
    swatch(colour),
    make("span", { className: "text" }, ...words),
    make("span", { className: "count" }, counted(count)),
  );
  entry.addEventListener("click", () => update({ group: state.group === code ? null : code }));
  return entry;
}

function rampEntries(ends) {
  const bar = make("div", { className: "ramp" });
  bar.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(rampColour).join(", ")})`;
  return [bar, make("div", { className: "ends" }, ...ends.map((end) => make("span", {}, end)))];
}

function showLegend() {
  const { title, note = "", groups, ends, colour } = currentColouring();
  const entries = groups?.map((group) => groupEntry(group, colour(group.code))) ?? rampEntries(ends);
  one("#legend").className = groups ? "list" : "";
  one("#legend").replaceChildren(make("h3", {}, name(title)), make("p", {}, note), ...entries);
}

function showGroup() {
  for (const entry of all("#legend .entry")) entry.ariaPressed = String(Number(entry.value) === state.group);
  for (const row of all("[data-cluster]")) {
    const picked = state.colouring === "cluster" && Number(row.dataset.cluster) === state.group;
    row.ariaCurrent = picked ? "true" : null;
  }
}

export function showMap() {
  one("#map").scrollIntoView({ block: "start" });
}

/** Lets the tables colour the map: by a feature that they name, or by one of their clusters. */
function linkTables() {
  const places = new Map(data.features.map((feature, i) => [feature.name, i]));
  const colourOnClick = (element, changes) =>
    element.addEventListener("click", () => {
      update(changes);
      showMap();
    });
  for (const element of all(".feature").filter((feature) => places.has(feature.textContent))) {
    element.classList.add("known");
    colourOnClick(element, { colouring: `feature ${places.get(element.textContent)}`, group: null });
  }
  for (const head of all("[data-cluster] > th")) {
    colourOnClick(head, { colouring: "cluster", group: Number(head.parentNode.dataset.cluster) });
  }
}

export function startLegend() {
  const menu = one("#colouring");
  fillMenu(menu);
  menu.addEventListener("change", () => update({ colouring: menu.value, group: null }));
  watch(["level", "colouring"], () => {
    menu.value = state.colouring;
    menu.querySelector("[value=confidence]").disabled = currentLevel().confidences.length === 0;
    showLegend();
  });
  watch(["level", "colouring", "group"], showGroup);
  linkTables();
}
