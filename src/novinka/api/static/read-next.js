// Novinka's "read next" box. Paste this where the box should stand:
//
//   <script async src="https://NOVINKA/read-next.js" data-key="pk_novinka_..."></script>
//
// The other data-* options are in docs/publishers.md. If anything fails, the page is left as it was.
(() => {
  "use strict";

  const script = document.currentScript;
  const options = script.dataset;
  const slot = `novinka:${options.key.slice(-12)}`;
  const remembers = options.remember !== "false" && !navigator.globalPrivacyControl;
  let visitor = null;
  let listId = "read-next"; // or the id that an experiment gave this page's picks

  // :where() has no specificity, so that any rule of the site's wins.
  const STYLE = `
    :where(.novinka) { margin: 2em 0; padding-top: .75em; border-top: 2px solid; }
    :where(.novinka h2) { margin: 0; font-size: .85em; letter-spacing: .06em; text-transform: uppercase; }
    :where(.novinka ol) { margin: 0; padding: 0; list-style: none; }
    :where(.novinka li) { padding: .8em 0; overflow-wrap: anywhere; }
    :where(.novinka li + li) { border-top: 1px solid color-mix(in srgb, currentColor 20%, transparent); }
    :where(.novinka a) { color: inherit; font-weight: bold; text-decoration: none; }
    :where(.novinka a:hover) { text-decoration: underline; }
    :where(.novinka p) { margin: .25em 0 0; font-size: .9em; }
    :where(.novinka small) { display: block; margin-top: .25em; opacity: .75; }`;

  function call(path, body) {
    return fetch(new URL(`v1/${path}`, script.src), {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${options.key}`, ...(visitor && { "Novinka-Visitor": visitor.token }) },
      body: body && JSON.stringify(body),
      keepalive: Boolean(body), // a click must outlive its page
      credentials: "omit",
      referrerPolicy: "origin",
    });
  }

  async function json(response) {
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }

  const warn = (error) => console.warn(`Novinka: ${error.message}`);
  const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

  function report(event) {
    if (visitor) call("events", [{ id: randomId(), ...event }]).then(json).catch(warn);
  }

  const stored = {
    get: (name) => JSON.parse(localStorage.getItem(`${slot}:${name}`)),
    set: (name, value) => localStorage.setItem(`${slot}:${name}`, JSON.stringify(value)),
  };

  async function identify() {
    visitor = stored.get("visitor"); // throws if storage is blocked, and then nobody is remembered
    if (!visitor) stored.set("visitor", (visitor = await call("visitors", {}).then(json)));
  }

  // The canonical link is the surer address, but a feed may name the one in the address bar.
  async function picks() {
    const canonical = document.querySelector('link[rel="canonical"]')?.href;
    const urls = [...new Set([canonical, location.href].filter(Boolean).map((url) => url.split("#")[0]))];
    let response;
    for (const start of options.article ? [{ article: options.article }] : urls.map((url) => ({ url }))) {
      const query = new URLSearchParams({ ...start, limit: options.limit ?? 4 });
      for (const name of ["source", "category", "language"]) {
        for (const value of options[name]?.split(",") ?? []) query.append(name, value.trim());
      }
      if (options.maxAge) query.set("max_age", options.maxAge);
      response = await call(`next?${query}`);
      if (response.status !== 404) break;
    }
    return json(response);
  }

  // Articles' words only ever become text nodes.
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  function card(pick) {
    const link = element("a", { href: pick.url, dir: "auto" }, pick.title || pick.url);
    const opened = (event) => {
      if (event.button > 1 || !visitor) return;
      const id = randomId();
      report({ id, type: "click", article: pick.id, list: listId });
      stored.set("clicked", { id, article: pick.id, list: listId, time: Date.now() });
    };
    link.addEventListener("click", opened);
    link.addEventListener("auxclick", opened);
    const sentence = pick.new_sentences.find((text) => text !== pick.title);
    const date = new Date(pick.published).toLocaleDateString(undefined, { dateStyle: "medium" });
    const about = [pick.source, date].filter(Boolean).join(" · ");
    return element("li", {}, link, sentence && element("p", { dir: "auto" }, sentence), element("small", {}, about));
  }

  function show(items) {
    const title = options.title ?? "Read next";
    const cards = new Map(items.map((pick) => [card(pick), pick.id]));
    const list = element("ol", {}, ...cards.keys());
    const box = element("aside", { className: "novinka", ariaLabel: title }, element("h2", {}, title), list);
    const sheet = new CSSStyleSheet(); // unlike a <style> element, this passes a strict content security policy
    sheet.replaceSync(STYLE);
    document.adoptedStyleSheets = [sheet, ...document.adoptedStyleSheets];
    if (options.target) document.querySelector(options.target).append(box);
    else if (document.body.contains(script)) script.after(box);
    else document.body.append(box);

    // A pick is an impression once half of it has been on screen.
    const watcher = new IntersectionObserver(
      (entries) => {
        const seen = entries.filter((entry) => entry.intersectionRatio >= 0.5).map((entry) => entry.target);
        seen.forEach((target) => watcher.unobserve(target));
        if (seen.length) report({ type: "impression", shown: seen.map((target) => cards.get(target)), list: listId });
      },
      { threshold: 0.5 },
    );
    cards.forEach((_, target) => watcher.observe(target));
  }

  // An experiment counts long reads and time spent: here, until the page is first left or hidden.
  function timeReading(click) {
    let since = performance.now();
    document.addEventListener("visibilitychange", function changed() {
      if (!document.hidden) return (since = performance.now());
      document.removeEventListener("visibilitychange", changed);
      report({ type: "click", ...click, dwell: Math.round(performance.now() - since) / 1000 });
    });
  }

  async function start() {
    if (remembers) await identify().catch(warn);
    const { article, items, list } = await picks();
    listId = list ?? listId;
    // This page counts as read. If the box led here, it is that same click, and so has that click's id.
    const clicked = visitor && stored.get("clicked");
    const same = clicked?.article === article && Date.now() - clicked.time < 60_000;
    report({ type: "click", article, ...(same && { id: clicked.id, list: clicked.list }) });
    if (list) timeReading({ article, ...(same && { list: clicked.list }) });
    const linked = items.filter((pick) => /^https?:\/\//i.test(pick.url));
    if (linked.length) show(linked);
  }

  const begin = () => start().catch(warn);
  if (document.prerendering) document.addEventListener("prerenderingchange", begin); // nobody is reading it yet
  else if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
  else begin();
})();
