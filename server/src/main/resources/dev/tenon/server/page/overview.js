// The pipeline as a graph: each table stands to the right of those that it reads.

import { addressOf } from './address.js';
import { html, svg } from './dom.js';

const BOX = { width: 232, height: 92 };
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

export class Overview {
  constructor(connection, { tables }) {
    const places = layOut(tables);
    const extent = (axis, size) => Math.max(...[...places.values()].map((place) => place[axis])) + size;
    const graph = html('div', { class: 'graph' },
      svg('svg', { width: extent('x', BOX.width), height: extent('y', BOX.height), 'aria-hidden': 'true' },
        tables.flatMap(({ name, inputs }) => inputs.map((input) => edge(places.get(input), places.get(name))))),
      tables.map((table) => this.#box(table, places.get(table.name))));
    this.element = html('section', { class: 'overview' },
      html('div', { class: 'tools' }, html('h2', {}, 'Overview')),
      html('div', { class: 'canvas', tabindex: -1 }, graph));
  }

  focus() {
    this.element.lastChild.focus();
  }

  close() {}

  #box({ name, inputs, grid }, { x, y }) {
    const box = html(grid ? 'a' : 'div', { class: 'box', href: grid && addressOf({ table: name }) },
      html('strong', { title: name }, name),
      html('span', { class: 'aside' }, grid ? `${inputs.length ? 'to' : 'from'} topic ${grid.topic}` : 'in no topic'));
    Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` });
    return box;
  }
}
