// The rows on screen, the scroll bar and the cell that the keys move. Only visible rows exist.

import { flash } from './cells.js';
import { html } from './dom.js';

const ROW_HEIGHT = 24;
const HEADER_ROWS = 2;

/** Browsers cap an element's height, so past this the scroll bar moves several rows for a pixel. */
const LONGEST_SCROLL = 8_000_000;

export class Sheet {
  head = html('thead');
  first = 0;
  count = 0;
  cursor = { row: 0, column: 0 };
  #body = html('tbody');
  #table = html('table', {}, this.head, this.#body);
  #window = html('div', { class: 'window' }, this.#table);
  #track = html('div', { class: 'track' }, this.#window);
  element = html('div', { class: 'sheet' }, this.#track);
  #columns = [];
  #shown = new Map();
  #shownFirst = 0;
  #total = 0;
  #wheel = 0;
  #scrolledTo = 0;
  #mostRows;
  #onMove;
  #resizes = new ResizeObserver(() => this.#fit());

  /** `onMove` is called when other rows are to be seen. */
  constructor(label, mostRows, onMove) {
    this.#mostRows = mostRows;
    this.#onMove = onMove;
    Object.assign(this.#table, { role: 'grid', ariaLabel: label, tabIndex: 0 });
    this.#table.addEventListener('keydown', (event) => event.target === this.#table && this.#key(event));
    this.#body.addEventListener('pointerdown', ({ target }) => {
      if (target.cellIndex < this.#columns.length) {
        this.#moveCursor(this.#shownFirst + target.parentElement.sectionRowIndex, target.cellIndex);
      }
    });
    this.element.addEventListener('scroll', () => this.#scrolled());
    this.element.addEventListener('wheel', (event) => this.#wheeled(event), { passive: false });
    this.#resizes.observe(this.element);
  }

  focus() {
    this.#table.focus({ preventScroll: true });
  }

  get hasFocus() {
    return document.activeElement === this.#table;
  }

  close() {
    this.#resizes.disconnect();
  }

  setColumns(columns) {
    this.#columns = columns;
    this.cursor.column = Math.min(this.cursor.column, columns.length - 1);
    this.empty();
  }

  /** Keeps the place, for when the rows are back. */
  empty() {
    this.show([], 0, this.#total, false);
  }

  rewind() {
    this.first = this.cursor.row = 0;
    this.#placeScrollBar();
  }

  /** Takes `[id, cells]` pairs. A row keeps its element while it moves, and so its flashes. */
  show(rows, first, total, flashNewRows) {
    rows.forEach(([, cells]) => this.#columns.forEach((column, i) => column.measure(cells[i])));
    const before = this.#shown;
    this.#shown = new Map(rows.map(([id, cells]) => [id, { cells, line: before.get(id)?.line ?? this.#line() }]));
    before.forEach(({ line }, id) => this.#shown.has(id) || line.remove());
    [...this.#shown].forEach(([id, { cells, line }], place) => {
      this.#columns.forEach((column, i) => column.paint(line.cells[i], cells[i], before.get(id)?.cells[i]));
      if (flashNewRows && !before.has(id)) flash(line, 'changed');
      if (this.#body.rows[place] !== line) this.#body.insertBefore(line, this.#body.rows[place] ?? null);
      line.ariaRowIndex = HEADER_ROWS + first + place + 1;
    });
    this.#columns.forEach((column, i) => this.head.rows[0].cells[i].style.setProperty('--chars', column.width));
    this.#shownFirst = first;
    if (total !== this.#total) {
      this.#total = total;
      this.#table.ariaRowCount = HEADER_ROWS + total;
      this.#scrollTo(this.first);
    }
    this.#markCursor();
  }

  #line() {
    return html('tr', {}, this.#columns.map(() => html('td')), html('td', { role: 'presentation' }));
  }

  get #lastFirst() {
    return Math.max(0, this.#total - this.count);
  }

  get #scrollRange() {
    return Math.min(this.#lastFirst * ROW_HEIGHT, LONGEST_SCROLL);
  }

  #fit() {
    const height = this.element.clientHeight;
    this.#window.style.height = `${height}px`;
    const count = Math.max(1, Math.min(this.#mostRows, Math.floor((height - this.head.offsetHeight) / ROW_HEIGHT)));
    const changed = count !== this.count;
    this.count = count;
    this.#scrollTo(this.first);
    if (changed) this.#onMove();
  }

  #scrollTo(first) {
    const was = this.first;
    this.first = Math.max(0, Math.min(first, this.#lastFirst));
    this.#placeScrollBar();
    if (this.first !== was) this.#onMove();
  }

  #placeScrollBar() {
    this.#track.style.height = `${this.element.clientHeight + this.#scrollRange}px`;
    // Setting it needlessly would cut short a scroll that is under way.
    if (this.#rowAt(this.#scrolledTo) !== this.first) {
      this.element.scrollTop = (this.first / this.#lastFirst) * this.#scrollRange;
      this.#scrolledTo = this.element.scrollTop;
    }
  }

  #rowAt(top) {
    return this.#scrollRange && Math.round(Math.min(1, top / this.#scrollRange) * this.#lastFirst);
  }

  #scrolled() {
    if (this.element.scrollTop === this.#scrolledTo) return;
    this.#scrolledTo = this.element.scrollTop;
    this.#scrollTo(this.#rowAt(this.#scrolledTo));
  }

  /** Where the scroll bar is squeezed, the wheel would skip rows. */
  #wheeled(event) {
    if (this.#scrollRange < LONGEST_SCROLL || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    this.element.scrollLeft += event.deltaX;
    this.#wheel += event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? ROW_HEIGHT : 1);
    this.#scrollTo(this.first + Math.trunc(this.#wheel));
    this.#wheel %= 1;
  }

  #key(event) {
    const { row, column } = this.cursor;
    if (event.key === 'c' && (event.ctrlKey || event.metaKey) && getSelection().isCollapsed) {
      navigator.clipboard?.writeText([...this.#shown.values()][row - this.#shownFirst]?.cells[column] ?? '');
    }
    const to = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - this.count, column],
      PageDown: [row + this.count, column],
      Home: [0, column],
      End: [this.#total, column],
    }[event.key];
    if (to && !event.altKey) {
      event.preventDefault();
      this.#moveCursor(...to);
      this.head.rows[0].cells[this.cursor.column].scrollIntoView({ block: 'nearest', inline: 'nearest' });
    }
  }

  #moveCursor(toRow, toColumn) {
    const row = Math.max(0, Math.min(toRow, this.#total - 1));
    this.cursor = { row, column: Math.max(0, Math.min(toColumn, this.#columns.length - 1)) };
    this.#scrollTo(Math.min(row, Math.max(this.first, row - this.count + 1)));
    this.#markCursor();
  }

  #markCursor() {
    const row = Math.max(this.first, Math.min(this.cursor.row, this.first + this.count - 1, this.#total - 1));
    this.cursor.row = row;
    const cell = this.#body.rows[row - this.#shownFirst]?.cells[this.cursor.column];
    const old = this.#body.querySelector('#cursor');
    if (cell !== old) {
      old?.removeAttribute('id');
      cell?.setAttribute('id', 'cursor');
      this.#table.setAttribute('aria-activedescendant', 'cursor');
    }
  }
}
