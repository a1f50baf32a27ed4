export const one = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

/** Makes an element. Strings among the children stay text, so no name can become markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Sets a user's text in its own direction. */
export const name = (text) => make("bdi", {}, text);

export function swatch(colour) {
  const element = make("span", { className: "swatch" });
  element.style.background = colour;
  return element;
}

export const counted = (n) => n.toLocaleString("en");

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
