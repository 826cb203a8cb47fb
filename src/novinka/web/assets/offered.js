// During an experiment, an article's page tells which of its "read next" cards were seen, and how long it was read.
const { list, article, time, origin } = document.querySelector("script[data-list]").dataset;
const csrf = document.querySelector("#mark").elements.csrf.value;

function tell(fields) {
  fetch("offered", { method: "POST", body: new URLSearchParams({ csrf, ...fields }), keepalive: true }).catch(() => {});
}

const watcher = new IntersectionObserver(
  (changes) => {
    const seen = changes.filter((change) => change.intersectionRatio >= 0.5).map((change) => change.target);
    for (const card of seen) watcher.unobserve(card);
    if (seen.length) tell({ list, shown: seen.map((card) => card.dataset.id).join("\n") });
  },
  { threshold: 0.5 },
);
for (const card of document.querySelectorAll(".next .card")) watcher.observe(card);

// Only time on screen counts. The total so far is sent whenever the page is left or hidden.
let since = performance.now();
let total = 0;
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return (since = performance.now());
  total += performance.now() - since;
  if (time) tell({ article, time, list: origin, dwell: Math.round(total / 1000) });
});
