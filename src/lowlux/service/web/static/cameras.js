// The "Now" page: live views, each camera's health and controls, and the destinations.

import { KINDS, call, find, make, options, order, pause, reconcile, sentence, when } from "./page.js";

const SILENCES = { 900: "15 minutes", 3600: "1 hour", 28800: "8 hours", 86400: "1 day" };
const PICTURE_EVERY_MS = 250;
const { service_fault: _, ...SILENCEABLE } = KINDS;

function silence(camera, kind, seconds) {
  return order("PUT", "silence", { camera, kind, seconds });
}

function tile({ name, room, privacy, armed, silenced_until }) {
  const switches = Object.entries(armed).map(([zone, checked]) => {
    // It shows what the service says, not what was asked for.
    const onclick = (event) => {
      event.preventDefault();
      order("PUT", "arming", { camera: name, zone, armed: !checked });
    };
    const words = `${zone} is ${checked ? "armed" : "not armed"}`;
    return make("label", { className: "switch" }, make("input", { type: "checkbox", checked, onclick }), words);
  });
  const silences = Object.entries(silenced_until).map(([kind, until]) =>
    make("p", { className: "state trouble" }, `${KINDS[kind]} is silenced until ${when(until)}`,
      make("button", { className: "plain", onclick: () => silence(name, kind, 0) }, "End")));
  const kind = make("select", { ariaLabel: "Kind" }, ...options(SILENCEABLE, "trespass"));
  const seconds = make("select", { ariaLabel: "For" }, ...options(SILENCES));
  return make("article", { className: "tile" },
    make("canvas", { role: "img", ariaLabel: `Live view of ${name}` }),
    make("div", {},
      make("h3", {}, [name, room !== name && room].filter(Boolean).join(" · ")),
      make("p", { className: "health" }),
      make("p", { className: "measures dim" }),
      privacy && make("p", { className: "dim" }, "Private: skeletons only"),
      ...switches,
      ...silences,
      make("details", {}, make("summary", {}, "Silence"),
        make("p", { className: "buttons" }, kind, seconds,
          make("button", { onclick: () => silence(name, kind.value, +seconds.value) }, "Silence")))));
}

function showHealth(element, { state, trouble, fps, light, people }) {
  const inView = ["nobody", "1 person"][people] ?? `${people} people`;
  Object.assign(element.querySelector(".health"), {
    className: `health state ${state === "ok" ? "fine" : "trouble"}`,
    textContent: state === "ok" ? `Watching: ${inView} in view` : sentence(trouble ?? state),
  });
  element.querySelector(".measures").textContent =
    light === null ? "No picture" : `Light ${Math.round(light)} of 255 · ${fps.toFixed(1)} frames a second`;
  element.classList.toggle("stale", light === null);
}

function destination({ name, trouble, waiting }) {
  const words = [trouble ?? "no known fault", waiting && `${waiting} waiting`].filter(Boolean).join(", ");
  return make("li", {}, `${name}: `, make("span", { className: `state ${trouble ? "trouble" : "fine"}` }, words));
}

export function showCameras({ cameras, destinations, alarms }) {
  const tiles = find("#cameras");
  reconcile(tiles, cameras, ({ name }) => name, tile, (camera) => JSON.stringify({ ...camera, health: null }));
  cameras.forEach(({ health }, index) => showHealth(tiles.children[index], health));
  const nobody = make("li", { className: "state trouble" }, "Nobody. Alarms show on this page only.");
  find("#destinations").replaceChildren(...(destinations.length ? destinations.map(destination) : [nobody]));

  const seeing = cameras.filter(({ health }) => health.state === "ok").length;
  Object.assign(find("#calm"), {
    hidden: alarms.some((alarm) => alarm.quiet !== "empty_room"),
    className: seeing === cameras.length ? "fine" : "trouble",
    textContent: `No alarms. Cameras that can see: ${seeing} of ${cameras.length}.`,
  });
}

async function refresh(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  if (document.hidden || !height || bottom < 0 || top > innerHeight) return;
  const response = await call("GET", `picture.jpg?${new URLSearchParams({ camera: element.key })}`);
  const picture = await createImageBitmap(await response.blob());
  const canvas = Object.assign(element.firstElementChild, { width: picture.width, height: picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  picture.close();
}

/** One picture at a time and only those on screen, so that looking takes little from the analysis. */
export async function playLiveViews() {
  for (;;) {
    for (const element of [...find("#cameras").children]) {
      await refresh(element).catch(() => {}); // its tile says why there is none
    }
    await pause(PICTURE_EVERY_MS);
  }
}
