// The "History" page.

import { card } from "./alarms.js";
import { KINDS, call, find, make, options, reconcile } from "./page.js";

const PAGE = 50;
const filters = find("#filters");
let [pages, asked] = [1, 0];

function search() {
  const query = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  for (const [name, days] of [["since", 0], ["until", 1]]) {
    const midnight = new Date(`${query.get(name)}T00:00`); // the viewer's own
    midnight.setDate(midnight.getDate() + days);
    if (isNaN(midnight)) query.delete(name);
    else query.set(name, midnight.toISOString());
  }
  return query;
}

async function load() {
  const [query, mine, events] = [search(), ++asked, new Map()];
  find("#export").href = `api/events.csv?${query}`;
  for (let page = 0; page < pages; page++) {
    const response = await call("GET", `events?${query}&limit=${PAGE}&offset=${page * PAGE}`);
    (await response.json()).forEach((event) => events.set(event.id, event));
  }
  if (mine !== asked) return;
  reconcile(find("#events"), [...events.values()], ({ id }) => id, (event) => card(event, false));
  find("#nothing").hidden = events.size > 0;
  find("#more").hidden = events.size < pages * PAGE;
}

export function showHistory({ cameras }) {
  if (filters.camera.length === 1) {
    filters.camera.append(...cameras.map(({ name }) => make("option", { value: name }, name)));
  }
  return load();
}

filters.kind.append(...options(KINDS));
filters.onchange = () => {
  pages = 1;
  load();
};
find("#more").onclick = () => {
  pages++;
  load();
};
