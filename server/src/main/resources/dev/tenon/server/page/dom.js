// Elements are only ever built from nodes and text, so nothing in a table can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Leaves equal text alone, so that a selection stays and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows a message, or hides the element if there is none. */
export function setNotice(element, text) {
  element.hidden = !text;
  setText(element, text ?? '');
}

export const count = (number) => number.toLocaleString('en-US');

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

/** The server's messages start in lower case, as those of the command line do. */
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1).replace('\n  ', '; ');
