// What every page gains from a script: keys, marks without a reload, local times, and progress that updates itself.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const marks = document.querySelector("#mark");

function toast(text) {
  const box = document.querySelector(".toast");
  box.textContent = text;
  setTimeout(() => box.textContent === text && (box.textContent = ""), 4000);
}

// The front page is kept for the Back button, and must not outlive the session.
if (!marks) sessionStorage.clear();
// Reloading an article or a catch-up is not reading it a second time.
if (document.body.dataset.again) history.replaceState(null, "", document.body.dataset.again + location.hash);

const tab = document.querySelector(".masthead [aria-current]");
tab?.parentElement.scrollTo({ left: tab.offsetLeft + tab.offsetWidth / 2 - innerWidth / 2 });

const FORMATS = {
  day: { weekday: "long", day: "numeric", month: "long", year: "numeric" },
  moment: { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit" },
};
const language = navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? "en-GB";
for (const time of all("time[data-local]")) {
  time.textContent = new Date(time.dateTime).toLocaleString(language, FORMATS[time.dataset.local]);
}

marks?.addEventListener("submit", async (event) => {
  const button = event.submitter;
  if (!button.matches(".tool")) return;
  event.preventDefault();
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  const { csrf, shown } = marks.elements;
  const body = new URLSearchParams({ csrf: csrf.value, shown: shown.value, [button.name]: button.value });
  const response = await fetch("mark", { method: "POST", body, keepalive: true }).catch(() => null);
  button.ariaBusy = null;
  if (response?.status !== 204) return toast("That was not saved. Reload the page, and try again.");
  const item = button.closest("[data-item]");
  if (button.name === "dismiss") {
    item.classList.add("dismissed");
    return toast("This story will stay off your front page.");
  }
  const [on, off] = button.dataset.toggle.split(" ");
  const isOn = button.name === on;
  button.name = isOn ? off : on;
  button.ariaPressed = isOn;
  if (on === "read") item.classList.toggle("read", isOn);
});

function current() {
  return document.activeElement.closest("[data-item]") ?? document.querySelector("[data-current]");
}

function step(by) {
  const items = all("[data-item]:not([data-current])");
  const at = items.indexOf(current());
  const inView = (item) => item.getBoundingClientRect().top >= 0 && item.getBoundingClientRect().left >= 0;
  const next = at < 0 ? items.find(inView) : items[at + by];
  next?.querySelector("[data-open]").focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function search() {
  const box = all("[type=search]").findLast((input) => input.offsetParent);
  box ? box.select() : location.assign("search");
  box?.focus();
}

const press = (selector) => current()?.querySelector(selector)?.click();
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  o: () => press("[data-open]"),
  m: () => press("[data-toggle^=read]"),
  s: () => press("[data-toggle^=star]"),
  "/": search,
};

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    for (const why of all(".why[open]")) why.open = false;
    if (event.target.matches("[type=search]")) event.target.blur();
  }
  const isTyping = event.target.matches("input, textarea, select");
  if (!marks || isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

for (const form of all("form[data-slow]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => (button.textContent = form.dataset.slow));
  addEventListener("pageshow", () => (button.textContent = label));
}

// A part of the page that names an address is fetched from it again, until it names none.
for (let live; (live = document.querySelector("#live[data-refresh]")); ) {
  await new Promise((resolve) => setTimeout(resolve, 700));
  const html = await fetch(live.dataset.refresh).then((response) => response.text(), () => null);
  if (html === null) continue;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const replacement = fresh.querySelector("#live") ?? fresh.querySelector("main > *");
  if (replacement?.outerHTML !== live.outerHTML) live.replaceWith(replacement ?? "");
}
