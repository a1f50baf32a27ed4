import { currentColouring } from "./colours.js";
import { data, ids, isPlaced } from "./data.js";
import { clamp } from "./dom.js";
import { state, watch } from "./state.js";
import { canvas, hasAxes, projection } from "./viewport.js";

const dimmed = "#e6e8ec";

/** The items on the map in an order that favours none, lest the last rows of a sorted file cover the first. */
const placed = ids
  .map((_, item) => item)
  .filter(isPlaced)
  .sort((a, b) => ((a * 0.6180339887) % 1) - ((b * 0.6180339887) % 1));

/** The dots to draw: the dimmed ones, and over them the others, with their colours. */
let dots;

function arrangeDots() {
  const { codes, colour, groups } = currentColouring();
  const matches = state.matches && new Set(state.matches);
  const isLit = (item) => (matches?.has(item) ?? true) && (state.group === null || codes[item] === state.group);
  // Items without a value go underneath, and on a ramp the high ones go on top.
  const rank = groups ? (item) => Math.min(codes[item], 1) : (item) => codes[item];
  const lit = placed.filter(isLit).sort((a, b) => rank(a) - rank(b));
  const colours = new Map([...new Set(codes)].map((code) => [code, colour(code)]));
  dots = { dim: placed.filter((item) => !isLit(item)), lit, colourOf: (item) => colours.get(codes[item]) };
}

function drawAxes(pen, p) {
  const write = (text, x, y, align) => {
    pen.textAlign = align;
    pen.fillStyle = "#5b6370";
    pen.fillText(text, x, y);
  };
  const rule = (...box) => {
    pen.fillStyle = "#eef0f3";
    pen.fillRect(...box);
  };
  pen.font = "12px Arial, sans-serif";
  for (const [text, place] of Object.entries(data.x.ticks)) {
    rule(p.left(place), 0, 1, p.height - 34);
    write(text, p.left(place), p.height - 22, "center");
  }
  for (const [text, place] of Object.entries(data.y.ticks)) {
    rule(0, p.top(place), p.width, 1);
    write(text, 6, p.top(place) - 3, "left");
  }
  write(`${data.x.label} →`, p.width / 2, p.height - 6, "center");
  write(`↑ ${data.y.label}`, 6, 16, "left");
}

function drawDots(pen, p, items, radius, colourOf) {
  let inUse;
  for (const item of items) {
    const [x, y, colour] = [p.x(item), p.y(item), colourOf(item)];
    if (x < -radius || y < -radius || x > p.width + radius || y > p.height + radius) continue;
    if (colour !== inUse) pen.fillStyle = colour;
    inUse = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

export function dotRadius(p, count = placed.length) {
  return clamp((p.width / 7) * Math.sqrt(state.view.scale / count), 0.9, clamp(p.width / 130, 4, 6));
}

function drawMap() {
  const p = projection();
  const sharpness = Math.max(devicePixelRatio, 2); // enough for paper
  canvas.width = p.width * sharpness;
  canvas.height = p.height * sharpness;
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  if (hasAxes) drawAxes(pen, p);
  drawDots(pen, p, dots.dim, dotRadius(p), () => dimmed);
  pen.globalAlpha = 0.85;
  drawDots(pen, p, dots.lit, dotRadius(p, state.matches ? dots.lit.length : placed.length), dots.colourOf);
}

/** Returns the item nearest to a point of the plot, if one is within reach. Dimmed items are passed over. */
export function itemAt(x, y) {
  const p = projection();
  let [nearest, least] = [null, 16 ** 2];
  for (const item of dots.lit) {
    const square = (p.x(item) - x) ** 2 + (p.y(item) - y) ** 2;
    if (square <= least) [nearest, least] = [item, square];
  }
  return nearest;
}

export function startMap() {
  const choices = ["level", "colouring", "group", "matches"];
  let due = false;
  watch(choices, arrangeDots);
  watch([...choices, "view"], () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      drawMap();
    });
  });
}
