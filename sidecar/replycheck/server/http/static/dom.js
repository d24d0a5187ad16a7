// Building elements. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

/** `el("p.quiet", {title}, "text", child)`. Children may be nested lists; falsy ones are left out. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

/** These would reorder what follows them, our own words included. */
const BIDI_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

const visible = (text) => text.replace(BIDI_CONTROLS, (each) => `<U+${each.charCodeAt(0).toString(16).toUpperCase()}>`);

export function fill(element, ...children) {
  const nodes = children.flat(Infinity).filter(Boolean);
  element.replaceChildren(...nodes.map((each) => (typeof each === "string" ? visible(each) : each)));
  return element;
}

const drawn = new WeakMap();

/** Redraws only if `data` changed, so that polling keeps selections. Focus follows `data-key`. */
export function draw(element, data, build) {
  const print = JSON.stringify(data);
  if (drawn.get(element) === print) return;
  drawn.set(element, print);
  const key = element.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  fill(element, build(data));
  if (key !== undefined) focusKey(element, key);
}

export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

export function focusKey(parent, key) {
  [...parent.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key)?.focus({ preventScroll: true });
}

/** A live region would speak again at each write. */
export function setText(element, text) {
  if (element.textContent !== visible(text)) fill(element, text);
}

export function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
