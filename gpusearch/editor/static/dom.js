// Making and finding elements. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

function filled(element, { colour, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (colour) element.style.setProperty("--colour", colour);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS($("board").namespaceURI, tag), attributes, children);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Set an element's text. Screen readers repeat a live region that is written again unchanged. */
export function write(id, text, tone) {
  if ($(id).textContent !== text) $(id).textContent = text;
  if (tone !== undefined) $(id).className = tone;
}

let fading;

export function notify(text) {
  write("notice", text);
  clearTimeout(fading);
  fading = setTimeout(() => write("notice", ""), 3000 + 50 * text.length);
}
