// Showing a page that was fetched, whole or in part.

const POLL_PAUSE_MS = 700;
const listeners = [];
const refreshListeners = [];
let refreshedAt = 0;

/** Runs now, and again whenever another page has been put in place. */
export function onShown(listener) {
  listeners.push(listener);
  listener();
}

/** Runs with the fetched reply whenever parts of this page have been refreshed from it. */
export function onRefreshed(listener) {
  refreshListeners.push(listener);
}

export async function load(url, options) {
  const askedAt = performance.now();
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const unused of page.querySelectorAll("noscript")) unused.remove();
  return { response, page, askedAt };
}

export function showWhole(page, url) {
  const isSamePlace = !url || url === location.href.split("#")[0];
  const opened = [...document.querySelectorAll("details[id][open]")].map(({ id }) => id);
  if (!isSamePlace) history.pushState(null, "", url);
  shownAt = location.pathname + location.search;
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  document.body.replaceWith(page.body);
  for (const id of isSamePlace ? opened : []) document.getElementById(id)?.toggleAttribute("open", true);
  for (const listener of listeners) listener();
  showNews();
}

export function showNews() {
  const starts = "[autofocus], [data-focus]";
  const news = [starts, "#notice", "#outcome[tabindex]", "h1"].map((each) => document.querySelector(each)).find(Boolean);
  news.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (news.getBoundingClientRect().top > innerHeight / 2 && !news.matches(starts)) news.scrollIntoView();
}

/** Only the parts that can change, so that whatever is being typed stays. */
export function showParts(reply) {
  const parts = [...document.querySelectorAll("[data-refreshed]")].map((part) => [part, reply.page.getElementById(part.id)]);
  if (parts.some(([, fresh]) => !fresh)) return false;
  if (reply.askedAt < refreshedAt) return true; // A later reply has overtaken it.
  refreshedAt = reply.askedAt;
  for (const [part, fresh] of parts) {
    if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
    if (fresh.dataset.poll) part.dataset.poll = fresh.dataset.poll;
    else delete part.dataset.poll;
  }
  for (const listener of refreshListeners) listener(reply);
  return true;
}

export async function refresh() {
  const address = location.href;
  const reply = await load(address).catch(() => null);
  // An exam has begun since, and this page is locked.
  if (reply?.page.querySelector("[data-error=in_exam]")) location.reload();
  return Boolean(reply && address === location.href && showParts(reply));
}

export function rememberAddress(url) {
  history.replaceState(null, "", url);
  shownAt = location.pathname + location.search;
}

let shownAt = location.pathname + location.search;
addEventListener("popstate", () => {
  if (shownAt !== location.pathname + location.search) location.reload();
});

const polled = new WeakSet();
async function poll() {
  const waiting = document.querySelector("[data-poll]");
  if (!waiting || polled.has(waiting)) return;
  polled.add(waiting);
  while (waiting.isConnected && waiting.dataset.poll) {
    // A server that is restarting is simply asked again.
    const reply = await load(waiting.dataset.poll).catch(() => null);
    if (!waiting.isConnected) return;
    if (reply && reply.response.status < 500 && !showParts(reply)) return location.reload();
    await new Promise((resume) => setTimeout(resume, POLL_PAUSE_MS));
  }
  polled.delete(waiting);
}
onShown(poll);
onRefreshed(poll);
