// The "Zones" page: tap to add corners, drag to move them.

import { call, find, make, options } from "./page.js";

const ZONE_KINDS = { restricted: "Restricted", rest: "Rest", exit: "Exit", ignore: "Ignore" };
const HINTS = {
  restricted: "Draw around the floor where feet must not be.",
  rest: "Draw around the top of a bed or sofa, and not the floor in front of it.",
  exit: "Draw around stairs, a hatch or a ladder, where people vanish.",
  ignore: "Draw around a screen, a poster or a mirror.",
};
const SNAP = 0.015; // to the picture's edge

const [board, chooser, status] = [".board svg", "#zone-camera", "#zone-status"].map(find);
let [cameras, zones, chosen, dragged, isChanged] = [[], [], null, null, false];

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(board.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function drawBoard() {
  const { width, height } = board.getBoundingClientRect();
  board.replaceChildren(...zones.map((zone) => {
    const corners = zone.points.map(([x, y]) => [x * width, y * height]);
    const handles = zone !== chosen ? [] : corners.map(([cx, cy], index) =>
      Object.assign(shape("circle", { cx, cy, r: 6 }), { onpointerdown: (event) => grab(event, index) }));
    const classes = `${zone.kind} ${zone === chosen ? "chosen" : ""}`;
    return shape("g", { class: classes }, shape("polygon", { points: corners.join(" ") }), ...handles);
  }));
  [...find("#zone-list").children].forEach((row, index) => {
    row.className = `zone ${zones[index].kind} ${zones[index] === chosen ? "chosen" : ""}`;
  });
  find("#zone-hint").textContent = chosen
    ? `${HINTS[chosen.kind]} Tap to add corners in order, and drag them to move them.`
    : "Choose a zone, or add one.";
  find("#zone-undo").disabled = !chosen?.points.length;
  find("#zone-save").disabled = find("#zone-discard").disabled = !isChanged;
}

function change(how) {
  how();
  [isChanged, status.textContent] = [true, "Not saved yet."];
  drawBoard();
}

function drawList() {
  find("#zone-list").replaceChildren(...zones.map((zone) => {
    const set = (key) => (event) => change(() => (zone[key] = event.target.value));
    const remove = () => change(() => {
      [zones, chosen] = [zones.filter((other) => other !== zone), null];
      drawList();
    });
    const choose = () => {
      chosen = zone;
      drawBoard();
    };
    return make("div", {},
      make("input", { value: zone.name, ariaLabel: "Name", oninput: set("name"), onfocus: choose }),
      make("select", { ariaLabel: "Kind", onchange: set("kind"), onfocus: choose }, ...options(ZONE_KINDS, zone.kind)),
      make("button", { onclick: remove }, "Delete"));
  }));
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = board.getBoundingClientRect();
  const tidy = (share) => (share < SNAP ? 0 : share > 1 - SNAP ? 1 : +share.toFixed(3));
  return [tidy((clientX - left) / width), tidy((clientY - top) / height)];
}

function grab(event, index) {
  dragged = index;
  board.setPointerCapture(event.pointerId);
}

function start() {
  const camera = cameras.find(({ name }) => name === chooser.value);
  zones = Object.entries(structuredClone(camera.zones)).map(([name, zone]) => ({ name, ...zone }));
  [chosen, isChanged, status.textContent] = [null, false, ""];
  find(".board img").src = `api/picture.jpg?${new URLSearchParams({ camera: camera.name, plain: true, at: Date.now() })}`;
  drawList();
  drawBoard();
}

async function save() {
  const entries = zones.map(({ name, kind, points, armed }) =>
    [name, { kind, points, armed: kind === "restricted" ? armed : null }]);
  try {
    if (new Set(zones.map(({ name }) => name)).size < zones.length) throw new Error("two zones have one name");
    await call("PUT", "zones", { camera: chooser.value, zones: Object.fromEntries(entries) });
    [isChanged, status.textContent] = [false, "Saved, and in force."];
    drawBoard();
  } catch (error) {
    status.textContent = `Not saved: ${error.message}`;
  }
}

export function showZones(state, hasJustOpened) {
  cameras = state.cameras;
  if (!chooser.length) chooser.append(...cameras.map(({ name }) => make("option", { value: name }, name)));
  if (hasJustOpened && !isChanged) start();
}

board.addEventListener("pointerdown", () => (dragged = null), { capture: true });
board.onpointermove = (event) => {
  if (dragged !== null && event.buttons) change(() => (chosen.points[dragged] = pointOf(event)));
};
board.onclick = (event) => {
  if (chosen && dragged === null) change(() => chosen.points.push(pointOf(event)));
};
find("#zone-add").onclick = () => change(() => {
  zones.push((chosen = { name: `zone ${zones.length + 1}`, kind: "restricted", points: [] }));
  drawList();
});
find("#zone-undo").onclick = () => change(() => chosen.points.pop());
find("#zone-save").onclick = save;
find("#zone-discard").onclick = chooser.onchange = start;
new ResizeObserver(drawBoard).observe(board);
