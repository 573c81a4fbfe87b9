// The frame of the page: the connection's state, the list of tables, the theme and the keys.

import { addressOf, readAddress } from './address.js';
import { Connection } from './connection.js';
import { html, sentence, setNotice, setText } from './dom.js';
import { Grid } from './grid.js';
import { Overview } from './overview.js';
import { Ticket } from './ticket.js';

const find = (selector) => document.querySelector(selector);
const connection = new Connection({ hello: greeted, status: showStatus, lost: showLoss });
let catalog = null;
let page = null;
let ticket = null;

function showCondition(condition, label, banner) {
  document.body.dataset.condition = condition;
  setText(find('#status'), label);
  setNotice(find('#banner'), banner);
}

function showStatus({ job, reportedAt, trouble }) {
  if (trouble) {
    showCondition('stopped', 'No word of the job', sentence(trouble));
  } else if (job === 'stopped') {
    const since = reportedAt ? `has not reported since ${new Date(reportedAt).toLocaleString()}` : 'has never reported';
    showCondition('stopped', 'Job stopped', `The job ${since}. Its outputs and tickets stand still until it runs.`);
  } else {
    showCondition('live', job === 'running' ? 'Live' : 'Connected', null);
  }
}

function showLoss(kind, reason) {
  const [label, banner] = {
    away: ['Connection lost', 'The connection to the server is lost, and these rows are out of date. Trying again…'],
    full: ['Server full', `${sentence(reason)}. Trying again…`],
    token: ['No access', 'This page needs the token of the running server. Open the address that tenon serve printed, here or in another tab.'],
  }[kind];
  showCondition('lost', label, banner);
}

/** After a reconnect the page stays as it is, unless the server now has another pipeline. */
function greeted(hello) {
  showStatus({});
  if (JSON.stringify(hello) === JSON.stringify(catalog)) return;
  catalog = hello;
  setText(find('#pipeline'), hello.pipeline);
  const links = (title, tables) => tables.length
    ? [html('h2', {}, title), ...tables.map(({ name }) => html('a', { href: addressOf({ table: name }), 'data-table': name }, name))]
    : [];
  const shown = hello.tables.filter(({ grid }) => grid);
  find('nav').replaceChildren(
    html('a', { href: addressOf({ table: null }) }, 'Overview'),
    ...links('Outputs', shown.filter(({ inputs }) => inputs.length)),
    ...links('Sources', shown.filter(({ inputs }) => !inputs.length)));
  find('#ticket-button').hidden = !hello.tables.some((table) => table.ticket);
  showTicket(sessionStorage.getItem('tenon.ticket'));
  route();
}

function route() {
  const view = readAddress();
  if (view.token) {
    connection.offerToken(view.token);
    history.replaceState(null, '', addressOf(view));
  }
  if (!catalog) return;
  const table = catalog.tables.find(({ name, grid }) => grid && name === view.table);
  page?.close();
  page = table ? new Grid(connection, table, view, catalog.limits) : new Overview(connection, catalog);
  find('main').replaceChildren(page.element);
  page.focus();
  document.title = `${table?.name ?? 'Overview'} · ${catalog.pipeline}`;
  for (const link of document.querySelectorAll('nav a')) {
    link.ariaCurrent = link.dataset.table === table?.name ? 'page' : null;
  }
}

/** A table's link leads back to the sort and filters that it was left with. */
function rememberView({ oldURL }) {
  const link = find('nav [aria-current][data-table]');
  if (link) link.href = new URL(oldURL).hash;
}

/** Any name that is not of a joinable table closes the ticket, and so ends its session. */
function showTicket(name) {
  const joinable = catalog.tables.filter((table) => table.ticket);
  const table = joinable.find((candidate) => candidate.name === name);
  const picker = joinable.length < 2 ? null : html('select',
    { 'aria-label': 'Table to join to', onchange: ({ target }) => showTicket(target.value) },
    joinable.map((other) => html('option', { selected: other === table, value: other.name }, other.name)));
  ticket?.close();
  ticket = table && new Ticket(connection, catalog.pipeline, table, catalog.limits.lines, picker);
  sessionStorage.setItem('tenon.ticket', table?.name ?? '');
  find('#ticket').replaceChildren(ticket?.element ?? '');
  find('#ticket').hidden = !ticket;
  find('#ticket-button').ariaExpanded = Boolean(ticket);
}

function goToTicket() {
  const joinable = catalog.tables.filter((table) => table.ticket);
  if (!ticket) showTicket((joinable.find(({ name }) => name === readAddress().table) ?? joinable[0])?.name);
  ticket?.focus();
}

function stepThroughTables(step) {
  const links = [...document.querySelectorAll('nav a')];
  links.at((links.findIndex((link) => link.ariaCurrent) + step) % links.length).click();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  setText(find('#theme-button'), theme === 'dark' ? 'Light' : 'Dark');
}

const SHORTCUTS = new Map([
  ['[', () => stepThroughTables(-1)],
  [']', () => stepThroughTables(1)],
  ['o', () => find('nav a').click()],
  ['g', () => page.focus()],
  ['t', goToTicket],
  ['?', () => find('#keys').showModal()],
]);

addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && event.target.closest('#ticket')) page.focus();
  const typing = event.target.closest('input, select, dialog');
  // AltGr, which some keyboards need for brackets, counts as Ctrl and Alt together.
  if (catalog && SHORTCUTS.has(event.key) && !typing && event.ctrlKey === event.altKey && !event.metaKey) {
    event.preventDefault();
    SHORTCUTS.get(event.key)();
  }
});
addEventListener('hashchange', (event) => {
  rememberView(event);
  route();
});
find('#ticket-button').addEventListener('click', () => (ticket ? showTicket(null) : goToTicket()));
find('#keys-button').addEventListener('click', SHORTCUTS.get('?'));
find('#keys-close').addEventListener('click', () => find('#keys').close());
find('#theme-button').addEventListener('click', () => {
  localStorage.setItem('tenon.theme', document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
  followTheme();
});

const darkSystem = matchMedia('(prefers-color-scheme: dark)');
const followTheme = () => setTheme(localStorage.getItem('tenon.theme') ?? (darkSystem.matches ? 'dark' : 'light'));
darkSystem.addEventListener('change', followTheme);
followTheme();
route();
connection.connect();
