// Follows the service's state. A page that has lost it says so aloud, since it then shows no alarms.

import { showAlarms } from "./alarms.js";
import { playLiveViews, showCameras } from "./cameras.js";
import { showHistory } from "./history.js";
import { call, find, pause, when } from "./page.js";
import { sound } from "./sound.js";
import { showZones } from "./zones.js";

const PAGES = { now: showCameras, history: showHistory, zones: showZones };
const RETRY_MS = 500;
const LOST_AFTER_MS = 5000;

let [state, page] = [null, null];

function showPage() {
  const wanted = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "now";
  const hasJustOpened = wanted !== page;
  page = wanted;
  for (const name in PAGES) {
    find(`#${name}`).hidden = name !== page;
    find(`nav [href="#${name}"]`).ariaCurrent = name === page ? "page" : null;
  }
  PAGES[page](state, hasJustOpened);
}

function showLost(error, heardAt) {
  const isSignedOut = error.status === 401;
  if (!isSignedOut && Date.now() - heardAt < LOST_AFTER_MS) return;
  const cause = isSignedOut ? "You are signed out; reload to sign in." : `No contact since ${when(heardAt)}.`;
  Object.assign(find("#lost"), { hidden: false, textContent: `${cause} New alarms will not show here.` });
  find("#calm").hidden = true;
  document.querySelectorAll(".tile").forEach((tile) => tile.classList.add("stale"));
  sound("other");
}

// The server answers each request when there is news. Unlike timers, that goes on in a hidden tab.
async function follow() {
  let [query, heardAt] = ["", Date.now()];
  for (;;) {
    try {
      state = await (await call("GET", `state${query}`)).json();
      [query, heardAt] = [`?after=${state.version}`, Date.now()];
      find("#lost").hidden = true;
      find("#user").textContent = state.user;
      sound(showAlarms(state));
      showPage();
    } catch (error) {
      query = "";
      showLost(error, heardAt);
      await pause(RETRY_MS);
    }
  }
}

addEventListener("hashchange", () => state && showPage());
follow();
playLiveViews();
