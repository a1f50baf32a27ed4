import { ids } from "./data.js";
import { all, clamp, name, one } from "./dom.js";
import { describeItem, pin } from "./items.js";
import { showMap } from "./legend.js";
import { itemAt } from "./map.js";
import { currentLevel, update } from "./state.js";
import { canvas, press } from "./viewport.js";

const tip = one("#tip");

function showTip(event, item, ...more) {
  update({ pointed: item });
  tip.hidden = item === null;
  if (tip.hidden) return;
  tip.replaceChildren(...describeItem(item, ...more));
  const beside = (at, size, room) => Math.max(0, at + 16 + size <= room ? at + 16 : at - 16 - size);
  tip.style.left = `${beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
}

const hideTip = () => showTip(null, null);

/** Shows the item that find returns for a pointer over an element. It may return more facts after it. */
export function pointAt(element, find) {
  const show = (event) => showTip(event, ...find(event));
  element.addEventListener("pointermove", show);
  element.addEventListener("pointerleave", hideTip);
}

/** Returns the heat map's item at a share of the way along it. */
function heatItem(share) {
  const { heat } = currentLevel();
  return heat[clamp(Math.floor(share * heat.length), 0, heat.length - 1)];
}

function inHeatMap(event) {
  const box = event.target.getBoundingClientRect();
  const column = heatItem((event.clientX - box.left) / box.width);
  if (event.target.dataset.region === "columns") return [column];
  return [heatItem((event.clientY - box.top) / box.height), ["Paired with", name(ids[column])]];
}

export function startPointing() {
  pointAt(canvas, (event) => [event.buttons ? null : itemAt(event.offsetX, event.offsetY)]);
  canvas.addEventListener("click", (event) => {
    if (!press.dragged) update({ pinned: itemAt(event.offsetX, event.offsetY) });
  });
  for (const region of all("[data-region=rows], [data-region=columns]")) {
    pointAt(region, inHeatMap);
    region.addEventListener("click", (event) => {
      const [item, ...more] = inHeatMap(event);
      pin(item);
      showTip(event, item, ...more); // a finger has no other way to point
    });
  }
  const places = new Map(ids.map((id, item) => [id, item]));
  for (const element of all(".item").filter((id) => places.has(id.textContent))) {
    const item = places.get(element.textContent);
    element.classList.add("known");
    pointAt(element.closest(".doubtful tr") ?? element, () => [item]);
    element.addEventListener("click", () => {
      pin(item);
      showMap();
    });
  }
  addEventListener("scroll", hideTip);
}
