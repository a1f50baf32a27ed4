import { data } from "./data.js";
import { all } from "./dom.js";
import { state, update, watch } from "./state.js";

const levelRows = all("[data-region^=level]");
const levelOfRow = (row) => Number(row.dataset.region.split(" ")[1]);

function showLevel() {
  for (const part of all("[data-level]")) part.hidden = Number(part.dataset.level) !== state.level;
  for (const button of all("#levels button")) button.ariaPressed = String(Number(button.value) === state.level);
  for (const row of levelRows) row.ariaCurrent = levelOfRow(row) === state.level ? "true" : null;
}

/** Moves to a level. The parts above an anchor change their heights, so the page scrolls to keep it still. */
function chooseLevel(level, anchor) {
  const top = anchor?.getBoundingClientRect().top;
  const lacksConfidence = state.colouring === "confidence" && data.levels[level].confidences.length === 0;
  const colouring = lacksConfidence ? "cluster" : state.colouring;
  update({ level, colouring, group: colouring === "cluster" ? null : state.group });
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
}

/** Returns the first section on the screen, of those that every level has. */
const sectionInSight = () =>
  all("main > section:not([data-level])").find((section) => section.getBoundingClientRect().bottom > innerHeight / 3);

export function startLevels() {
  for (const button of all("#levels button")) {
    button.addEventListener("click", () => chooseLevel(Number(button.value), sectionInSight()));
  }
  for (const row of levelRows) row.addEventListener("click", () => chooseLevel(levelOfRow(row), row));
  watch(["level"], showLevel);
}
