import { data } from "./data.js";

/** What the reader has chosen. */
export const state = {
  level: data.result,
  colouring: "cluster", // or "confidence", "annotation 0", "feature 0", …
  group: null, // the one entry of the legend that is picked out
  matches: null, // the items that the search found
  pinned: null,
  pointed: null,
  view: { scale: 1, x: 0.5, y: 0.5 }, // x and y, from 0 to 1, are at the middle of the plot
};

export const currentLevel = () => data.levels[state.level];

const watchers = [];

/** Calls show now, and whenever one of the named parts of the state is set. */
export function watch(names, show) {
  watchers.push({ names, show });
  show();
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { names, show } of watchers) {
    if (names.some((part) => part in changes)) show();
  }
}
