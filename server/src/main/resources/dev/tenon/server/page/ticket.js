// Lines that the viewer types, joined to a table. They last as long as the tab, also over a reload.

import { ColumnLayout } from './cells.js';
import { html, sentence, setNotice, setText } from './dom.js';

const TYPING_MILLIS = 200;

export class Ticket {
  #table;
  #mostLines;
  #storage;
  #own;
  #joined;
  #lines = new Map();
  #numbers = 0;
  #subscription;
  #head = html('thead');
  #body = html('tbody');
  #notice = html('p', { class: 'notice', role: 'alert', hidden: true });

  /** The picker, if any, chooses among the joinable tables. */
  constructor(connection, pipeline, table, mostLines, picker) {
    this.#table = table;
    this.#mostLines = mostLines;
    this.#storage = `tenon.ticket ${JSON.stringify([pipeline, table.name])}`;
    const { key, columns } = table.ticket;
    const stored = JSON.parse(sessionStorage.getItem(this.#storage)) ?? { own: ['quantity'], lines: [] };
    this.#own = stored.own.filter((name) => !key.includes(name));
    this.#joined = columns.filter(({ name }) => !key.includes(name)).map((column) => new ColumnLayout(column));
    this.#subscription = connection.subscribe(this);
    const newColumn = html('input', {
      'aria-label': 'Add a column',
      placeholder: 'Add a column',
      onchange: () => {
        this.#setOwn([...this.#own, newColumn.value.trim()]);
        newColumn.value = '';
      },
    });
    this.element = html('div', { class: 'ticket' },
      html('div', { class: 'tools' },
        html('h2', {}, 'Ticket'),
        html('span', { class: 'aside' }, 'joined to ', picker ?? table.name, ` on ${key.join(', ')}`),
        html('span', { class: 'gap' }),
        newColumn,
        html('button', { onclick: () => [...this.#lines.values()].forEach((line) => this.#remove(line)) }, 'Clear')),
      this.#notice,
      html('div', { class: 'lines' }, html('table', {}, this.#head, this.#body)));
    this.#drawHead();
    stored.lines.forEach((cells) => this.#addLine(new Map(cells)));
    this.#keepBlankLine();
    this.resume();
  }

  focus() {
    this.#body.lastChild.querySelector('input').focus();
  }

  close() {
    this.#lines.forEach((line) => clearTimeout(line.typing));
    this.#subscription.close();
  }

  resume() {
    this.#subscription.send({ op: 'ticket', table: this.#table.name });
    this.#lines.forEach((line) => line.cells.size && this.#put(line));
  }

  receive({ trouble, reason, lines = [] }) {
    setNotice(this.#notice, sentence(reason ?? trouble));
    this.element.classList.toggle('troubled', Boolean(trouble));
    for (const answer of lines) {
      const line = this.#lines.get(answer.line);
      if (line?.tag === answer.tag) {
        line.answer = answer;
        this.#joined.forEach((column) => column.measure(this.#valueOf(answer, column)));
        this.#paint(line);
      }
    }
  }

  get #typed() {
    return [...this.#table.ticket.key, ...this.#own];
  }

  #hasKey(line) {
    return this.#table.ticket.key.every((name) => line.cells.has(name));
  }

  /** Undefined while there is no answer. */
  #valueOf(answer, { name }) {
    return answer?.row ? (answer.row[this.#own.includes(name) ? `${name}_right` : name] ?? null) : undefined;
  }

  #drawHead() {
    const drop = (name) =>
      html('button', {
        class: 'remove',
        'aria-label': `Remove the column ${name}`,
        onclick: () => this.#setOwn(this.#own.filter((other) => other !== name)),
      }, '×');
    this.#head.replaceChildren(html('tr', {},
      this.#typed.map((name) => html('th', { class: 'typed' }, name, this.#own.includes(name) && drop(name))),
      this.#joined.map(({ label, type, numeric }) => html('th', { class: numeric && 'number', title: type }, label)),
      html('td'),
      html('td', { class: 'end' })));
  }

  #setOwn(names) {
    this.#own = [...new Set(names)].filter((name) => name && !this.#table.ticket.key.includes(name));
    this.#drawHead();
    for (const line of this.#lines.values()) {
      line.cells = new Map([...line.cells].filter(([name]) => this.#typed.includes(name)));
      this.#drawLine(line);
      this.#put(line);
    }
  }

  #addLine(cells) {
    const line = { number: ++this.#numbers, tag: 0, cells, element: html('tr'), shown: [] };
    this.#lines.set(line.number, line);
    this.#body.append(line.element);
    this.#drawLine(line);
  }

  #keepBlankLine() {
    const last = [...this.#lines.values()].at(-1);
    if (!last || (last.cells.size && this.#lines.size < this.#mostLines)) this.#addLine(new Map());
  }

  #drawLine(line) {
    const input = (name) =>
      html('td', { class: 'typed' },
        html('input', {
          'aria-label': name,
          placeholder: name,
          spellcheck: 'false',
          value: line.cells.get(name),
          oninput: ({ target }) => this.#edit(line, name, target.value),
          onkeydown: (event) => this.#key(event),
          onpaste: (event) => this.#paste(event),
        }),
        html('div', { class: 'refusal', role: 'alert', hidden: true }));
    line.element.replaceChildren(
      ...this.#typed.map(input),
      ...this.#joined.map(() => html('td')),
      html('td', { class: 'remark' }),
      html('td', { class: 'end' },
        html('button', { class: 'remove', 'aria-label': 'Remove the line', onclick: () => this.#remove(line) }, '×')));
  }

  /** The answer to what stood there before goes at once, so no price stands beside the wrong key. */
  #edit(line, name, text) {
    if (text.trim()) line.cells.set(name, text.trim());
    else line.cells.delete(name);
    line.tag++;
    line.answer = null;
    this.#paint(line);
    this.#keepBlankLine();
    clearTimeout(line.typing);
    line.typing = setTimeout(() => this.#put(line), TYPING_MILLIS);
  }

  #put(line) {
    this.#subscription.send(this.#hasKey(line)
      ? { op: 'put', line: line.number, tag: ++line.tag, row: Object.fromEntries(line.cells) }
      : { op: 'delete', line: line.number });
    line.answer = null;
    this.#paint(line);
    this.#store();
  }

  #remove(line) {
    clearTimeout(line.typing);
    this.#lines.delete(line.number);
    line.element.remove();
    this.#subscription.send({ op: 'delete', line: line.number });
    this.#keepBlankLine();
    this.#store();
    this.focus();
  }

  #store() {
    const lines = [...this.#lines.values()].filter(({ cells }) => cells.size).map(({ cells }) => [...cells]);
    sessionStorage.setItem(this.#storage, JSON.stringify({ own: this.#own, lines }));
  }

  #paint(line) {
    const { answer, element: { cells } } = line;
    const typed = this.#typed;
    const blamed = answer?.refused ? Math.max(0, typed.indexOf(answer.column)) : -1;
    typed.forEach((_, i) => {
      cells[i].firstChild.ariaInvalid = i === blamed;
      setNotice(cells[i].lastChild, i === blamed ? sentence(answer.refused) : null);
    });
    const values = this.#joined.map((column) => this.#valueOf(answer, column));
    this.#joined.forEach((column, i) => {
      column.paint(cells[typed.length + i], values[i] === undefined ? '' : values[i],
        values[i] === undefined ? undefined : line.shown[i]);
      this.#head.rows[0].cells[typed.length + i].style.setProperty('--chars', column.width);
    });
    line.shown = values;
    const unmatched = values.length > 0 && values.every((value) => value === null);
    const waiting = this.#hasKey(line) && !answer?.row && !answer?.refused;
    setText(cells[cells.length - 2], unmatched ? `not in ${this.#table.name}` : waiting ? 'waiting for the job…' : '');
  }

  #inputAt(row, column) {
    return column < this.#typed.length ? this.#body.rows[row]?.cells[column].firstChild : null;
  }

  #key(event) {
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    const cell = event.target.parentElement;
    if (step) {
      event.preventDefault();
      this.#inputAt(cell.parentElement.sectionRowIndex + step, event.key === 'Enter' ? 0 : cell.cellIndex)?.focus();
    }
  }

  /** A block from a spreadsheet fills the cells below and to the right. */
  #paste(event) {
    const text = event.clipboardData.getData('text/plain').trimEnd();
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const cell = event.target.parentElement;
    const rows = text.split(/\r?\n/).filter((row) => row.trim());
    const top = cell.parentElement.sectionRowIndex;
    if (top + rows.length > this.#mostLines) {
      setNotice(this.#notice, `Nothing was pasted: a ticket may have ${this.#mostLines} lines.`);
      return;
    }
    rows.forEach((row, down) => row.split('\t').forEach((value, right) => {
      const input = this.#inputAt(top + down, cell.cellIndex + right);
      if (input) {
        input.value = value;
        input.dispatchEvent(new Event('input'));
      }
    }));
  }
}
