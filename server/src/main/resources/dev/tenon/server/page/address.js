// What is shown, as the address holds it: #table=orders&desc=bid&asc=ric&filter.ric=vod&show=ric&show=bid

const FILTER = 'filter.';

/** No table stands for the overview, and no columns for all of them. */
export function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return {
    token: parts.get('token'),
    table: parts.get('table'),
    sort: [...parts]
      .filter(([name]) => name === 'asc' || name === 'desc')
      .map(([name, column]) => ({ column, descending: name === 'desc' })),
    filter: new Map(
      [...parts].filter(([name]) => name.startsWith(FILTER)).map(([name, text]) => [name.slice(FILTER.length), text])),
    columns: parts.getAll('show'),
  };
}

export function addressOf({ table, sort = [], filter = new Map(), columns = [] }) {
  if (table === null) return '#overview';
  return '#' + new URLSearchParams([
    ['table', table],
    ...sort.map(({ column, descending }) => [descending ? 'desc' : 'asc', column]),
    ...[...filter].map(([column, text]) => [FILTER + column, text]),
    ...columns.map((column) => ['show', column]),
  ]);
}
