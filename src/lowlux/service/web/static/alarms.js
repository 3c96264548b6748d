// One event as a card, and the list of those that are open or not acknowledged.

import { KINDS, find, make, order, reconcile, sentence, when } from "./page.js";

const URGENT = ["fall", "person_down"];
const CONDITIONS = ["camera_blind", "service_fault"];
const QUIET = { silenced: "Silenced: nobody was told", empty_room: "The room was empty: nobody was told" };

let known = new Set();

export const isLoud = (alarm) => !alarm.acknowledged_at && !alarm.quiet;

function view(media) {
  const viewer = find("#viewer");
  viewer.lastElementChild.replaceChildren(media);
  viewer.onclose = () => media.remove();
  viewer.showModal();
}

function story(alarm) {
  const ended = alarm.closed_by ? `closed by ${alarm.closed_by}` : "ended";
  return [
    when(alarm.raised_at),
    alarm.ended_at ? `${ended} ${when(alarm.ended_at)}` : "still going on",
    alarm.acknowledged_by && `acknowledged by ${alarm.acknowledged_by}`,
    QUIET[alarm.quiet] ?? (alarm.silenced && isLoud(alarm) && "silenced"),
  ].filter(Boolean).join(" · ");
}

/** `prominent` cards show a large picture, and nothing but the one button that is needed first. */
export function card(alarm, prominent) {
  const path = `events/${alarm.id}`;
  const button = (words, onclick, className = "") => make("button", { onclick, className }, words);
  const picture = () => make("img", { src: `api/${path}/snapshot.jpg`, alt: "Snapshot", loading: "lazy" });
  const clip = () => make("video", { src: `api/${path}/clip.mp4`, controls: true, autoplay: true, muted: true, playsInline: true });
  const close = () => confirm("Close this alarm? Do so only if someone has checked.") && order("POST", `${path}/close`);
  const mark = () => order("PUT", `${path}/false-alarm`, { false_alarm: !alarm.false_alarm });
  const isOfAPerson = !prominent && !CONDITIONS.includes(alarm.kind);
  const title = [
    alarm.action ? `${KINDS.action}: ${alarm.action}` : KINDS[alarm.kind],
    [alarm.camera, ...alarm.also_seen_by].filter(Boolean).join(", "),
    alarm.zone,
  ];
  const classes = ["alarm", alarm.kind, prominent && "loud", alarm.ended_at && !isLoud(alarm) && "handled"];
  return make("article", { className: classes.filter(Boolean).join(" ") },
    alarm.has_snapshot && make("button", { className: "shot", onclick: () => view(picture()) }, picture()),
    make("div", {},
      make("h3", {}, title.filter(Boolean).join(" · ")),
      make("p", {}, sentence(alarm.reason)),
      make("p", { className: "dim" }, story(alarm)),
      make("p", { className: "buttons" },
        isLoud(alarm) && button("Acknowledge", () => order("POST", `${path}/acknowledge`), "main"),
        alarm.has_clip && button("Play clip", () => view(clip())),
        isOfAPerson && !alarm.ended_at && button("Close", close),
        isOfAPerson && button(alarm.false_alarm ? "Marked false: undo" : "False alarm", mark))));
}

/** Returns how loud the page should be. */
export function showAlarms({ alarms, unacknowledged }) {
  // A dark, empty room shows on its camera's tile.
  const shown = alarms.filter((alarm) => alarm.quiet !== "empty_room");
  const loud = shown.filter(isLoud);
  reconcile(find("#alarms"), shown, (alarm) => alarm.id, (alarm) => card(alarm, isLoud(alarm)));
  if (loud.some(({ id }) => !known.has(id))) {
    find("#viewer").close();
    scrollTo(0, 0);
  }
  known = new Set(loud.map(({ id }) => id));

  // Each fall needs its own tap, or one that has only just come could be swept along unseen.
  const [several, lesser] = [find("#several"), loud.filter(({ kind }) => !URGENT.includes(kind))];
  several.hidden = lesser.length < 3;
  several.firstElementChild.textContent = `${unacknowledged} are not acknowledged.`;
  several.lastElementChild.onclick = () => order("POST", "acknowledge", { ids: lesser.map(({ id }) => id) });
  document.title = unacknowledged ? `(${unacknowledged}) ${KINDS[loud[0]?.kind] ?? "Alarm"} · lowlux` : "lowlux";

  const sounding = loud.filter((a) => !a.silenced && !(a.ended_at && CONDITIONS.includes(a.kind)));
  if (sounding.some((alarm) => URGENT.includes(alarm.kind))) return "urgent";
  return sounding.length ? "other" : null;
}
