// What every page does: local times, parts that keep themselves up to date, and small forms.
//
// Pages ask the server again and again, and hold no connection open. A browser has only six for a
// site, so six waiting pages would otherwise stop all the others.

import { attempt, leave, pause, post } from "./shared.js";

const SHORT_TIME = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };

function decorate(part) {
  for (const time of part.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.textContent = moment.toLocaleString([], SHORT_TIME);
    time.title = moment.toString();
  }
  for (const name of part.querySelectorAll(".scoreboard tbody th")) {
    name.parentElement.classList.toggle("own-row", name.textContent === document.body.dataset.participant);
  }
}

function isInUse(part) {
  const isTyping = part.contains(document.activeElement) && document.activeElement.matches("textarea");
  return isTyping || [...part.querySelectorAll("textarea")].some((box) => box.value);
}

/** The newer form of a part: from its own address if it has one, and else from this page's. */
async function fetchAgain(part) {
  const response = await fetch(part.dataset.from ?? location.href);
  if (!response.ok) return null;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return part.dataset.from ? page.body : page.getElementById(part.id);
}

/** Refreshes a part every `data-live` seconds, for as long as its newer form has that too. */
async function keepUpToDate(part) {
  let shown = null;
  while (part.dataset.live) {
    await pause(part.dataset.live);
    const newer = document.hidden ? null : await fetchAgain(part).catch(() => null);
    if (!newer || isInUse(part)) continue;
    if (!part.dataset.from) part.dataset.live = newer.dataset.live ?? "";
    if (newer.innerHTML === shown) continue;
    shown = newer.innerHTML;
    const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
    const scrolled = part.querySelector(".scrolls")?.scrollLeft;
    part.replaceChildren(...newer.childNodes);
    decorate(part);
    part.querySelector(".scrolls")?.scrollTo({ left: scrolled });
    if (focused) part.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  if ("public" in values) values.public = true;
  if ("ids" in values) values.ids = [Number(values.ids)];
  return values;
}

async function signIn(form) {
  // Not by going there, which would leave the token in the history of a shared computer.
  const response = await fetch(`/?${new URLSearchParams(new FormData(form))}`);
  if (response.status === 429) throw new Error("too many wrong tokens; wait a minute");
  if (!response.ok) throw new Error("that token is not right");
  await leave(location.pathname);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post && form.id !== "sign-in") return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  attempt(form.querySelector("button"), form.querySelector("[role=alert]"), async () => {
    if (form.id === "sign-in") return signIn(form);
    await post(form.dataset.post, valuesOf(form));
    form.reset();
    await leave(form.dataset.then);
  });
});

decorate(document);
document.querySelectorAll("[data-live]").forEach(keepUpToDate);
