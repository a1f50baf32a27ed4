import { axisSteps, data } from "./data.js";
import { all, clamp, one } from "./dom.js";
import { state, update, watch } from "./state.js";

export const plot = one("#plot");
export const canvas = one("#plot canvas");
export const hasAxes = data.x.label !== "";

const maxScale = 64;

/** How the map lies in the plot now, in CSS pixels. A layout keeps its proportions. */
export function projection() {
  const { width, height } = canvas.getBoundingClientRect();
  const margin = hasAxes ? 36 : 14;
  let [across, up] = [width - 2 * margin, height - 2 * margin];
  if (!hasAxes) {
    const unit = Math.min(across / Math.max(data.x.length, 1), up / Math.max(data.y.length, 1));
    [across, up] = [unit * data.x.length, unit * data.y.length];
  }
  const { scale, x, y } = state.view;
  const left = (place) => width / 2 + (place / axisSteps - x) * across * scale;
  const top = (place) => height / 2 - (place / axisSteps - y) * up * scale;
  return {
    width,
    height,
    across: Math.max(across * scale, 1),
    up: Math.max(up * scale, 1),
    left,
    top,
    x: (item) => left(data.x.places[item]),
    y: (item) => top(data.y.places[item]),
  };
}

/** Puts an element's middle at a point of the plot, in shares, so that it stays there on paper. */
export function position(element, x, y, p) {
  element.style.left = `${(100 * x) / p.width}%`;
  element.style.top = `${(100 * y) / p.height}%`;
}

function look(scale, x, y) {
  const reach = 0.5 - 0.5 / scale ** 2; // nothing to move at scale 1
  update({ view: { scale, x: clamp(x, 0.5 - reach, 0.5 + reach), y: clamp(y, 0.5 - reach, 0.5 + reach) } });
}

/** Zooms about a point, given from the middle of the plot. */
function zoom(factor, right = 0, down = 0) {
  const { scale, x, y } = state.view;
  const { across, up } = projection();
  const next = clamp(scale * factor, 1, maxScale);
  const drawnIn = 1 - scale / next;
  look(next, x + (drawnIn * right) / across, y - (drawnIn * down) / up);
}

export function centreOn(item) {
  look(state.view.scale, data.x.places[item] / axisSteps, data.y.places[item] / axisSteps);
}

function zoomAt(event, factor) {
  event.preventDefault();
  zoom(factor, event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
}

/** Where the pointer went down, the view at that time, and whether it has been dragged since. */
export const press = { dragged: false };

function drag(event) {
  if (event.buttons !== 1 || !press.view || press.view.scale === 1) return;
  const [right, down] = [event.clientX - press.x, event.clientY - press.y];
  press.dragged ||= Math.hypot(right, down) > 4;
  if (!press.dragged) return;
  const { across, up } = projection();
  look(press.view.scale, press.view.x - right / across, press.view.y + down / up);
}

export function startViewport() {
  for (const button of all("#zoom button")) button.addEventListener("click", () => zoom(Number(button.value)));
  canvas.addEventListener("dblclick", (event) => zoomAt(event, 2));
  // A plain wheel scrolls the page. A pinch on a touchpad comes as a wheel with the control key.
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) zoomAt(event, 2 ** clamp(-event.deltaY / 100, -0.5, 0.5));
  });
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    Object.assign(press, { x: event.clientX, y: event.clientY, view: state.view, dragged: false });
  });
  canvas.addEventListener("pointermove", drag);
  canvas.addEventListener("lostpointercapture", () => Object.assign(press, { view: null }));
  watch(["view"], () => plot.classList.toggle("zoomed", state.view.scale > 1));
}
