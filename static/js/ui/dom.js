/** DOM helpers that use no HTML strings, so that text is never parsed as markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Creates a `tag` element. Hyphenated keys of `properties` are set as attributes, and the rest as properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} properties @param {Child[]} children
 */
export function createElement(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) node.setAttribute(name, value);
    else Reflect.set(node, name, value);
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/** Creates an SVG element for the symbol `name` in icons.svg. @param {string} name */
export function createIcon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg
    .appendChild(document.createElementNS(namespace, "use"))
    .setAttribute("href", `static/icons.svg#${name}`);
  return svg;
}

/**
 * @param {string} label @param {() => unknown} onclick
 * @param {{symbol?: string, bare?: boolean} & Record<string, any>} options `bare` shows the symbol alone.
 */
export function createButton(label, onclick, { symbol, bare, ...properties } = {}) {
  const labelAttributes = bare ? { title: label, "aria-label": label, "data-bare": "" } : {};
  const content = [symbol && createIcon(symbol), !bare && createElement("span", {}, label)];
  return createElement("button", { type: "button", onclick, ...labelAttributes, ...properties }, ...content);
}

/** Sets the label and icon of `control`. @param {HTMLElement} control @param {string[]} look */
export function setButtonLabel(control, ...[label, symbol]) {
  if (control.textContent !== label || !control.querySelector("svg")) {
    control.replaceChildren(createIcon(symbol), createElement("span", {}, label));
  }
}

/**
 * Returns the element that matches `selector`. Throws unless it is an instance of `type`.
 * @template {Element} Type
 * @param {string} selector @param {new () => Type} type
 */
export function requireElement(selector, type) {
  const match = document.querySelector(selector);
  if (!(match instanceof type)) throw new Error(`No ${type.name} matches the selector ${selector}`);
  return match;
}

/**
 * Sets the `children` of `parent` without reinserting retained ones, which preserves focus and drags.
 * @param {Element} parent @param {Element[]} children
 */
export function reconcileChildren(parent, children) {
  for (const existingChild of [...parent.children])
    if (!children.includes(existingChild)) existingChild.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Sets the text of `node` only if `text` differs, to avoid reflows and repeated screen reader announcements. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
