// The front page: reports what was really seen and scrolled, and asks for the next rows only when they are needed.
// Rows are only ever appended, so nothing on screen moves.
const DWELL = 600; // milliseconds on screen, for a card to count as seen
const SWIPE = 40; // pixels, for a row to count as scrolled
const AHEAD = "120px";

const rows = document.querySelector("#rows");
const csrf = document.querySelector("#mark").elements.csrf.value;
const shownAt = document.querySelector("#mark").elements.shown;
const touch = matchMedia("(pointer: coarse)").matches ? "1" : "";
const rowOf = (element) => element.closest(".row");
const stripOf = (row) => row.querySelector(".cards");

// What has been reported is noted in the page itself, as data-seen and data-told, and so is restored with it.
const onScreen = new Map(); // card -> since when
let unsent = [];
let isWatching = true;
let sending = Promise.resolve();
let isLoading = false;

function noteCards() {
  if (!isWatching || document.hidden) return;
  const due = [...onScreen].filter(([card, since]) => !card.dataset.seen && performance.now() - since >= DWELL);
  for (const [card] of due) card.dataset.seen = "due";
  for (const row of new Set(due.map(([card]) => rowOf(card)))) {
    const cards = [...row.querySelectorAll("[data-seen=due]")];
    for (const card of cards) card.dataset.seen = "yes";
    unsent.push({ type: "impression", row: row.dataset.row, shown: cards.map((card) => card.dataset.id) });
  }
}

function tell(row, scrolled) {
  if (row.dataset.told === "true" || row.dataset.told === String(scrolled)) return;
  row.dataset.told = scrolled;
  unsent.push({ type: "row", row: row.dataset.row, scrolled });
}

// A row is passed once the reader has seen it and moved on down, so that it has begun to leave the screen.
function notePassed() {
  for (const row of isWatching ? rows.querySelectorAll(".row:not([data-told]):has([data-seen])") : []) {
    const strip = stripOf(row);
    if (strip.getBoundingClientRect().top < 0) tell(row, strip.scrollWidth > strip.clientWidth + SWIPE ? false : undefined);
  }
}

function report(more = {}) {
  noteCards();
  notePassed();
  return new URLSearchParams({ csrf, seen: JSON.stringify(unsent.splice(0)), ...more });
}

function send() {
  const body = report();
  if (body.get("seen") !== "[]") sending = fetch("seen", { method: "POST", body, keepalive: true }).catch(() => {});
}

async function load(onward) {
  if (isLoading) return;
  isLoading = true;
  await sending;
  const body = report({ cursor: onward.dataset.cursor, touch });
  const html = await fetch("rows", { method: "POST", body, redirect: "error" })
    .then((response) => (response.ok ? response.text() : null))
    .catch(() => null);
  isLoading = false;
  if (html === null) return onward.classList.add("stalled"); // its plain link shows, and leads on
  onward.insertAdjacentHTML("afterend", html);
  onward.remove();
  watch();
}

const cardWatcher = new IntersectionObserver(
  (changes) => {
    noteCards();
    for (const { target, intersectionRatio } of changes) {
      if (intersectionRatio >= 0.5) onScreen.set(target, performance.now());
      else onScreen.delete(target);
    }
  },
  { threshold: 0.5 },
);
const endWatcher = new IntersectionObserver(
  (changes) => changes.forEach(({ target, isIntersecting }) => isIntersecting && target.isConnected && load(target)),
  { rootMargin: AHEAD },
);

function setArrows(row) {
  const strip = stripOf(row);
  const [back, on] = row.querySelectorAll("[data-scroll]");
  back.disabled = strip.scrollLeft < 2;
  on.disabled = strip.scrollLeft + strip.clientWidth > strip.scrollWidth - 2;
}

function watch() {
  rows.querySelectorAll(".card").forEach((card) => cardWatcher.observe(card));
  rows.querySelectorAll("[data-cursor]").forEach((onward) => endWatcher.observe(onward));
  rows.querySelectorAll(".row").forEach(setArrows);
}

function sideways({ target }) {
  if (!target.matches(".cards")) return;
  const row = rowOf(target);
  setArrows(row);
  if (isWatching && Math.abs(target.scrollLeft - (row.dataset.left ?? 0)) >= SWIPE) tell(row, true);
}

function pressed({ target }) {
  const arrow = target.closest("[data-scroll]");
  const strip = arrow && stripOf(rowOf(arrow));
  strip?.scrollBy({ left: arrow.dataset.scroll * strip.clientWidth * 0.8 });
  const card = target.closest("[data-open]")?.closest(".card");
  if (card) {
    onScreen.set(card, -Infinity);
    card.classList.add("read");
    Object.assign(card.querySelector("[data-toggle^=read]"), { name: "unread", ariaPressed: "true" });
    send();
  }
}

// Back leads to the very page that was left. Nothing counts as seen there until the reader moves.
function keep() {
  send();
  for (const row of rows.querySelectorAll(".row")) row.dataset.left = stripOf(row).scrollLeft;
  const focus = [...rows.querySelectorAll("[data-open]")].indexOf(document.activeElement);
  sessionStorage.front = JSON.stringify({ id: history.state, csrf, shown: shownAt.value, html: rows.innerHTML, top: scrollY, focus });
}

function pause() {
  isWatching = false;
  const moved = new AbortController();
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(type, () => (moved.abort(), resume()), { signal: moved.signal, passive: true });
  }
}

function resume() {
  isWatching = true;
  for (const card of onScreen.keys()) onScreen.set(card, performance.now());
}

function restore() {
  const kept = JSON.parse(sessionStorage.front ?? "null");
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (!(isBack && kept?.id === history.state && kept?.csrf === csrf)) return history.replaceState(Math.random(), "");
  pause();
  rows.innerHTML = kept.html;
  shownAt.value = kept.shown;
  for (const row of rows.querySelectorAll(".row")) stripOf(row).scrollTo({ left: row.dataset.left, behavior: "instant" });
  rows.querySelectorAll("[data-open]")[kept.focus]?.focus({ preventScroll: true });
  scrollTo(0, kept.top);
}

history.scrollRestoration = "manual";
restore();
watch();
rows.addEventListener("scroll", sideways, { capture: true, passive: true });
rows.addEventListener("click", pressed);
addEventListener("resize", watch);
addEventListener("pagehide", keep);
addEventListener("pageshow", ({ persisted }) => persisted && pause());
document.addEventListener("visibilitychange", () => (document.hidden ? send() : isWatching && resume()));
setInterval(send, 2000);
