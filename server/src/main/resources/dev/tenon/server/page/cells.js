// Values arrive as text and stay text, so a number keeps every digit.

const WIDEST_TEXT = 48;
const FLASH_MILLIS = 900;

const fractionLength = (text) => (text.includes('.') ? text.length - text.indexOf('.') : 0);

/** Spells out the characters that would hide text or turn it around. */
const visible = (text) =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) =>
    c === '\n' ? '↵' : `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** How wide a column is, and where its decimal points stand. It only grows, so it does not jitter. */
export class ColumnLayout {
  #whole = 0;
  #fraction = 0;

  constructor({ name, type, family }) {
    Object.assign(this, { name, type, family, label: visible(name), numeric: family === 'number' });
  }

  measure(text) {
    const shown = visible(text ?? '');
    const fraction = this.numeric ? fractionLength(shown) : 0;
    this.#fraction = Math.max(this.#fraction, fraction);
    this.#whole = Math.max(this.#whole, shown.length - fraction);
  }

  /** In characters. A number is never cut. */
  get width() {
    const content = this.#whole + this.#fraction;
    return Math.max(
      10, Math.min(this.label.length + 3, WIDEST_TEXT), this.numeric ? content : Math.min(content, WIDEST_TEXT));
  }

  /** Shows a value. It flashes if it differs from `before`, unless that is undefined. */
  paint(cell, text, before) {
    const shown = visible(text ?? '');
    if (cell.textContent !== shown) {
      cell.textContent = shown;
      cell.title = shown.length > this.width ? shown : '';
    }
    cell.classList.toggle('number', this.numeric);
    cell.classList.toggle('null', text === null);
    if (this.numeric) cell.style.setProperty('--pad', Math.max(0, this.#fraction - fractionLength(shown)));
    if (before !== undefined && before !== text) {
      const move = this.numeric && text !== null && before !== null ? Number(text) - Number(before) : 0;
      flash(cell, move > 0 ? 'up' : move < 0 ? 'down' : 'changed');
    }
  }
}

export function flash(element, kind) {
  element.dataset.flash = kind;
  element.animate([{ backgroundColor: `var(--${kind})`, offset: 0 }], {
    duration: FLASH_MILLIS,
    easing: 'ease-in',
  });
}
