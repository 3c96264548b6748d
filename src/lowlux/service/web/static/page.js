// What all parts of the console share. Text only ever becomes text nodes, never markup.

export const KINDS = {
  fall: "Fall",
  person_down: "Person on the floor",
  trespass: "Trespass",
  action: "Action",
  camera_blind: "Camera cannot see",
  service_fault: "Service fault",
};
const PATIENCE_MS = 8000;

export const find = (selector) => document.querySelector(selector);

/** Children that are false or null are left out. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function options(names, chosen) {
  return Object.entries(names).map(([value, words]) =>
    make("option", { value, selected: value === chosen }, words));
}

/** Keeps one child per item, and builds it again only if it would differ, so that no tap is lost. */
export function reconcile(parent, items, keyOf, build, looksOf = JSON.stringify) {
  const known = new Map([...parent.children].map((child) => [child.key, child]));
  const children = items.map((item) => {
    const [key, looks] = [keyOf(item), looksOf(item)];
    const old = known.get(key);
    return old?.looks === looks ? old : Object.assign(build(item), { key, looks });
  });
  const kept = new Set(children);
  known.forEach((child) => kept.has(child) || child.remove());
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

export function when(iso) {
  const at = new Date(iso);
  const isToday = at.toDateString() === new Date().toDateString();
  return at.toLocaleString([], { timeStyle: "medium", dateStyle: isToday ? undefined : "medium" });
}

export const sentence = (words) => words[0].toUpperCase() + words.slice(1);

export async function call(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: body && { "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({}));
    throw Object.assign(new Error(detail ?? `error ${response.status}`), { status: response.status });
  }
  return response;
}

/** For what an operator does: a failure is shown, never swallowed. */
export async function order(method, path, body) {
  const problem = find("#problem");
  try {
    await call(method, path, body);
    problem.hidden = true;
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: `That did not work: ${error.message}` });
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
