// A table's page: its sort, filters and columns, and the viewport that the server keeps for them.

import { addressOf } from './address.js';
import { ColumnLayout } from './cells.js';
import { count, html, plural, sentence, setNotice, setText } from './dom.js';
import { Sheet } from './sheet.js';

const TYPING_MILLIS = 200;

export class Grid {
  #table;
  #view;
  #limits;
  #layouts;
  #columns = [];
  #sheet;
  #subscription;
  #rows = new Map();
  #frame = null;
  #tag = 0;
  #answered = 0;
  #movedAgain = false;
  #typing;
  #paused = false;
  #badFilter = null;
  #size = html('span', { class: 'size' });
  #notice = html('p', { class: 'notice', role: 'alert', hidden: true });
  #state = html('p', { class: 'state', role: 'status', hidden: true });
  #clear = html('button', { onclick: () => this.#clearFilters() }, 'Clear filters');
  #pause = html('button', { 'aria-pressed': 'false', onclick: () => this.#togglePause() }, 'Pause');

  constructor(connection, table, view, limits) {
    this.#table = table;
    this.#limits = limits;
    this.#layouts = new Map(table.grid.columns.map((column) => [column.name, new ColumnLayout(column)]));
    this.#view = { ...view, columns: view.columns.filter((name) => this.#layouts.has(name)) };
    this.#sheet = new Sheet(table.name, limits.rows, () => this.#moved());
    this.#subscription = connection.subscribe(this);
    const { key, topic } = table.grid;
    this.element = html('section', { class: 'grid', onkeydown: (event) => this.#key(event) },
      html('div', { class: 'tools' },
        html('h2', {}, table.name),
        this.#size,
        html('span', { class: 'aside' }, key.length ? `by ${key.join(', ')}` : 'newest rows', ` · topic ${topic}`),
        html('span', { class: 'gap' }),
        this.#clear,
        this.#pause,
        this.#menu('Columns', () => this.#columnChoices()),
        this.#menu('Export', () => [this.#exportChoice('csv', 'CSV'), this.#exportChoice('jsonl', 'JSON Lines')])),
      this.#notice,
      this.#sheet.element,
      this.#state);
    this.#drawHead();
    setNotice(this.#state, 'Loading…');
  }

  focus() {
    this.#sheet.focus();
  }

  close() {
    clearTimeout(this.#typing);
    this.#sheet.close();
    this.#subscription.close();
  }

  resume() {
    this.#ask();
  }

  receive(message) {
    if (message.type === 'export') {
      html('a', { href: message.url, download: true }).click();
      return;
    }
    const isAnswer = message.tag !== this.#answered;
    if (message.state === 'live') {
      this.#rows = new Map(message.order.map((id) => [id, message.cells[id] ?? this.#rows.get(id)]));
    }
    if (message.tag !== this.#tag) return;
    this.#answered = message.tag;
    if (message.type === 'error') {
      this.#refused(message);
    } else {
      const follows = !isAnswer && this.#frame?.state === 'live';
      this.#frame = message;
      if (!(this.#paused && follows)) this.#draw(follows);
    }
    if (this.#movedAgain) this.#ask();
  }

  /** While scrolling, one question at a time is enough. */
  #moved() {
    if (this.#answered === this.#tag) this.#ask();
    else this.#movedAgain = true;
  }

  #ask() {
    this.#movedAgain = false;
    this.#subscription.send({
      op: 'viewport',
      tag: ++this.#tag,
      table: this.#table.name,
      first: this.#sheet.first,
      count: this.#sheet.count,
      columns: this.#columns.map((column) => column.name),
      sort: this.#view.sort,
      filter: Object.fromEntries(this.#view.filter),
    });
  }

  #change(view) {
    Object.assign(this.#view, view);
    history.replaceState(null, '', addressOf(this.#view));
    if (view.columns) this.#drawHead();
    else this.#sheet.rewind();
    this.#markHead();
    this.#ask();
  }

  #draw(follows) {
    const { state, size, total, first, reason, trouble, faults } = this.#frame;
    this.element.dataset.state = state;
    this.#badFilter = null;
    this.#markHead();
    setNotice(this.#notice, sentence((state === 'live' && trouble) || faults));
    if (state === 'live') {
      this.#sheet.show([...this.#rows], first, total, follows);
      setText(this.#size, (total < size ? `${count(total)} of ` : '') + plural(size, 'row'));
      setNotice(this.#state, total ? null : size ? 'No row passes the filters.' : 'This table has no rows yet.');
    } else if (state !== 'sorting') {
      this.#sheet.empty();
      setText(this.#size, '');
      setNotice(this.#state, sentence(reason ?? (trouble && `waiting: ${trouble}`)) ?? `Loading… ${plural(size, 'row')}`);
    }
  }

  /** The rows on screen are not what was asked for, so they fade. */
  #refused({ column, reason }) {
    this.element.dataset.state = 'error';
    this.#badFilter = column;
    this.#markHead();
    setNotice(this.#state, null);
    setNotice(this.#notice, sentence(column ? `cannot filter ${column}: ${reason}` : reason));
  }

  #drawHead() {
    const names = this.#view.columns.length ? this.#view.columns : [...this.#layouts.keys()];
    this.#columns = names.slice(0, this.#limits.columns).map((name) => this.#layouts.get(name));
    const title = ({ name, label, type, numeric }) =>
      html('th', { class: numeric && 'number' },
        html('button', { title: type, onclick: (event) => this.#sortBy(name, event.shiftKey) }, label));
    const filter = ({ name, numeric }) =>
      html('td', { class: numeric && 'number' },
        html('input', {
          'aria-label': `Filter ${name}`,
          placeholder: 'filter',
          spellcheck: 'false',
          value: this.#view.filter.get(name),
          oninput: ({ target }) => this.#filterBy(name, target.value),
        }));
    const rest = () => html('td', { role: 'presentation' });
    this.#sheet.head.replaceChildren(
      html('tr', {}, this.#columns.map(title), rest()), html('tr', {}, this.#columns.map(filter), rest()));
    this.#sheet.setColumns(this.#columns);
    this.#markHead();
  }

  #markHead() {
    const { sort, filter } = this.#view;
    const [titles, filters] = this.#sheet.head.rows;
    this.#columns.forEach(({ name }, i) => {
      const rank = sort.findIndex((by) => by.column === name);
      titles.cells[i].ariaSort = rank < 0 ? null : sort[rank].descending ? 'descending' : 'ascending';
      titles.cells[i].firstChild.dataset.rank = rank >= 0 && sort.length > 1 ? rank + 1 : '';
      filters.cells[i].firstChild.ariaInvalid = name === this.#badFilter;
    });
    this.#clear.hidden = filter.size === 0;
  }

  /** Ascending, then descending, then not at all. */
  #sortBy(column, keepOthers) {
    const sort = this.#view.sort.filter((by) => keepOthers || by.column === column);
    const rank = sort.findIndex((by) => by.column === column);
    if (rank < 0) sort.push({ column, descending: false });
    else sort.splice(rank, 1, ...(sort[rank].descending ? [] : [{ column, descending: true }]));
    this.#change({ sort });
  }

  #filterBy(column, text) {
    if (text.trim()) this.#view.filter.set(column, text);
    else this.#view.filter.delete(column);
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#change({}), TYPING_MILLIS);
  }

  #clearFilters() {
    this.#sheet.head.querySelectorAll('input').forEach((input) => (input.value = ''));
    this.#change({ filter: new Map() });
    this.focus();
  }

  #togglePause() {
    this.#paused = !this.#paused;
    this.#pause.ariaPressed = this.#paused;
    setText(this.#pause, this.#paused ? 'Paused' : 'Pause');
    this.#ask();
  }

  #menu(label, choices) {
    const menu = html('div', {
      class: 'menu',
      popover: true,
      onbeforetoggle: ({ newState }) => {
        if (newState !== 'open') return;
        const { bottom, right } = button.getBoundingClientRect();
        menu.style.inset = `${bottom + 4}px ${innerWidth - right}px auto auto`;
        menu.replaceChildren(...choices());
      },
    });
    const button = Object.assign(html('button', {}, label), { popoverTargetElement: menu });
    return [button, menu];
  }

  #columnChoices() {
    const isShown = (layout) => this.#columns.includes(layout);
    const all = [...this.#layouts.values()];
    const toggle = (chosen, box) => {
      const columns = all.filter((layout) => isShown(layout) !== (layout === chosen)).map(({ name }) => name);
      if (columns.length === 0 || columns.length > this.#limits.columns) box.checked = !box.checked;
      else this.#change({ columns: columns.length === all.length ? [] : columns });
    };
    return all.map((layout) =>
      html('label', {},
        html('input', { type: 'checkbox', checked: isShown(layout), onchange: ({ target }) => toggle(layout, target) }),
        layout.label,
        html('span', { class: 'aside' }, layout.type)));
  }

  #exportChoice(format, label) {
    const onclick = ({ target }) => {
      target.parentElement.hidePopover();
      this.#subscription.send({ op: 'export', tag: this.#tag, format });
    };
    // After a refusal the server still has the last good filter, which is not the one on screen.
    return html('button', { onclick, disabled: this.element.dataset.state !== 'live' }, label);
  }

  #key(event) {
    const inFilter = event.target.matches('thead input');
    if (inFilter && ['Escape', 'Enter', 'ArrowDown'].includes(event.key)) {
      event.preventDefault();
      this.focus();
    }
    if (!this.#sheet.hasFocus || inFilter || event.ctrlKey || event.metaKey || event.altKey) return;
    const { column } = this.#sheet.cursor;
    if (event.key.toLowerCase() === 's') {
      this.#sortBy(this.#columns[column].name, event.shiftKey);
    } else if (event.key === 'p') {
      this.#togglePause();
    } else if (event.key === '/') {
      event.preventDefault();
      const input = this.#sheet.head.rows[1].cells[column].firstChild;
      input.focus();
      input.select();
    }
  }
}
