// The pipeline as a graph: each table stands to the right of those that it reads.

import { addressOf } from './address.js';
import { count, html, setText, svg } from './dom.js';

const BOX = { width: 264, height: 100 };
const GAP = { across: 88, down: 16 };

/** Each table's top left corner. A table stands level with its inputs where there is room. */
function layOut(tables) {
  const places = new Map();
  const columns = [];
  for (const table of tables) {
    const column = Math.max(-1, ...table.inputs.map((input) => places.get(input).column)) + 1;
    places.set(table.name, { column });
    (columns[column] ??= []).push(table);
  }
  const wanted = ({ inputs }) => inputs.reduce((sum, input) => sum + places.get(input).y, 0) / (inputs.length || 1);
  const firstReader = ({ name }) => (tables.findIndex(({ inputs }) => inputs.includes(name)) + 1) || tables.length + 1;
  columns.forEach((members, column) => {
    const rank = column ? wanted : firstReader;
    let free = 0;
    for (const table of members.sort((a, b) => rank(a) - rank(b))) {
      const y = Math.max(free, wanted(table));
      places.set(table.name, { x: column * (BOX.width + GAP.across), y });
      free = y + BOX.height + GAP.down;
    }
  });
  return places;
}

function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  const bend = GAP.across / 2;
  return svg('path', { d: `M${x1} ${y1}H${x2 - 2 * bend}C${x2 - bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4` });
}

/** What holds a table back, if anything does. */
function remarkOn({ flow, stalled, time }) {
  if (stalled.length) return `stalled: partition${stalled.length > 1 ? 's' : ''} ${stalled.join(', ')}`;
  if (flow === 'stalled') return 'waits for a stalled input';
  return [time && `at ${time}`, flow === 'idle' && 'idle'].filter(Boolean).join(' · ');
}

export class Overview {
  #boxes = new Map();
  #rejects = html('tbody');
  #rejectsPart = html('section', { class: 'rejects', hidden: true },
    html('h2', {}, 'Recent rejects'),
    html('table', {},
      html('thead', {}, html('tr', {},
        html('th', {}, 'table'), html('th', { class: 'number' }, 'count'), html('th', {}, 'last'), html('th', {}, 'reason'))),
      this.#rejects));
  #rejectsShown = '';
  #subscription;

  constructor(connection, { tables }) {
    const places = layOut(tables);
    const extent = (axis, size) => Math.max(...[...places.values()].map((place) => place[axis])) + size;
    const graph = html('div', { class: 'graph' },
      svg('svg', { width: extent('x', BOX.width), height: extent('y', BOX.height), 'aria-hidden': 'true' },
        tables.flatMap(({ name, inputs }) => inputs.map((input) => edge(places.get(input), places.get(name))))),
      tables.map((table) => this.#box(table, places.get(table.name))));
    this.element = html('section', { class: 'overview' },
      html('div', { class: 'tools' }, html('h2', {}, 'Overview')),
      html('div', { class: 'canvas', tabindex: -1 }, graph, this.#rejectsPart));
    this.#subscription = connection.subscribe(this);
    this.resume();
  }

  focus() {
    this.element.lastChild.focus();
  }

  close() {
    this.#subscription.close();
  }

  resume() {
    this.#subscription.send({ op: 'overview' });
  }

  receive({ tables, rejects }) {
    for (const [name, { box, figures, remark }] of this.#boxes) {
      const table = tables.find((reported) => reported.name === name);
      box.dataset.flow = table?.flow ?? '';
      for (const [member, figure] of Object.entries(figures)) {
        setText(figure, table?.[member] == null ? '–' : count(table[member]));
      }
      figures.rejects.classList.toggle('some', table?.rejects > 0);
      setText(remark, table ? remarkOn(table) : tables.length ? 'not in the running job' : '');
    }
    this.#showRejects(rejects);
  }

  /** Only when they change, so that a reason can be selected and copied. */
  #showRejects(rejects) {
    if (this.#rejectsShown === JSON.stringify(rejects)) return;
    this.#rejectsShown = JSON.stringify(rejects);
    this.#rejectsPart.hidden = rejects.length === 0;
    this.#rejects.replaceChildren(...rejects.map((group) => html('tr', {},
      html('td', {}, group.table),
      html('td', { class: 'number' }, count(group.count)),
      html('td', {}, group.last.replace(/\.\d+/, '')),
      html('td', {}, group.reason))));
  }

  #box({ name, inputs, grid }, { x, y }) {
    const figures = { rowsPerSecond: html('b'), behind: html('b'), rejects: html('b') };
    const remark = html('span', { class: 'remark' });
    const box = html(grid ? 'a' : 'div', { class: 'box', href: grid && addressOf({ table: name }) },
      html('div', { class: 'title' },
        html('strong', { title: name }, name),
        grid && html('span', { class: 'aside', title: `topic ${grid.topic}` }, inputs.length ? '→ ' : '← ', grid.topic)),
      html('div', { class: 'figures' },
        html('span', { class: 'rate' }, figures.rowsPerSecond, ' rows/s '),
        html('span', {}, figures.behind, ' behind '),
        html('span', {}, figures.rejects, ' rejects ')),
      remark);
    Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` });
    this.#boxes.set(name, { box, figures, remark });
    return box;
  }
}
