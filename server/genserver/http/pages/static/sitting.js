// An exam's page follows the server's clock. The timer only shows: at zero it asks, and it ends,
// submits and locks nothing.
import { PACES, resumeSaving, saveAll, saveOutOfTurn, setPace } from "./drafts.js";
import { onShown, refresh } from "./showing.js";

const TICK_MS = 250;
const ASK_MS = 5000;
const ASK_SOON_MS = 1000;
const ASK_SELDOM_MS = 60_000;
const ASK_TIMEOUT_MS = 10_000;
const NEAR_MS = 3_600_000; // Further than this from a sitting, little can change.
const SPREAD_MS = 2000; // A whole class must not ask for its pages at the same moment.
const NEWS_MS = 20_000;
const WARNINGS = [60, 300]; // Seconds.
const LAST_SECONDS = 10;
const LAST_MOMENTS = 2;

/** `reading` is the server's latest, and `readAt` when it was asked for, by the monotonic clock. */
let host, reading, readAt, askedAt, changedAt, shownTerms;
let link, draft, news, isAsking, isRefreshing;
let ticked = { wall: Date.now(), steady: performance.now() };

const byId = (id) => document.getElementById(id);
const elapsed = () => (performance.now() - readAt) / 1000;

function secondsLeft() {
  // Before the start it shrinks only if the window cuts it short.
  const isShrinking = reading.state === "running" || (reading.state === "ready" && isShortened());
  return Math.max(reading.seconds_left - (isShrinking ? elapsed() : 0), 0);
}

const isShortened = () => reading.state !== "missed" && reading.seconds_left + 1 <= reading.seconds_allowed;

function asTime(seconds) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** Only if it differs, or a screen reader would say it again. */
function write(element, words = "") {
  if (element && element.textContent !== words) element.textContent = words;
}

function show() {
  for (const part of document.querySelectorAll("[data-when]")) part.hidden = !part.dataset.when.split(" ").includes(reading.state);
  write(host.querySelector("[data-left]"), asTime(secondsLeft()));
  if (reading.sitting) return showBar();
  byId("shortened").hidden = !isShortened();
  byId("start-button").disabled = reading.state !== "ready";
}

function showBar() {
  const [left, isOver] = [secondsLeft(), reading.state === "over"];
  host.classList.toggle("past", isOver && reading.released);
  const warning = !isOver && WARNINGS.find((seconds) => left < seconds);
  host.classList.toggle("warn", Boolean(warning));
  write(host.querySelector("[data-ends]"), reading.ends);
  const recent = news && performance.now() - changedAt < NEWS_MS && news;
  const told = isOver ? "over" : !left ? "zero" : recent || `warn${warning}`;
  write(byId("clock-news"), byId("clock-news").dataset[told]);
  write(byId("clock-saved"), byId("clock-saved").dataset[draft.state]);
  write(byId("clock-fault"), byId("clock-fault").dataset[fault(isOver)]);
  byId("clock-signed-out").hidden = isOver || link !== "signed out";
}

function fault(isOver) {
  const isUnsaved = ["failed", "clash", "refused"].includes(draft.state);
  if (isOver) return isUnsaved && "late";
  if (!isUnsaved) return link === "lost" && "offline";
  return draft.state === "failed" && !draft.willRetry && draft.code !== "time_up" ? "refused" : draft.state;
}

async function ask() {
  if (!host || isAsking) return;
  const [asking, at] = [host, (askedAt = performance.now())];
  isAsking = true;
  const response = await fetch(host.dataset.clock, { redirect: "manual", signal: AbortSignal.timeout?.(ASK_TIMEOUT_MS) }).catch(() => null);
  const next = response?.ok && (await response.json().catch(() => null));
  isAsking = false;
  if (asking !== host) return;
  link = next ? "sound" : response?.type === "opaqueredirect" ? "signed out" : "lost";
  if (next) follow(next, at);
}

function follow(next, at) {
  // A retake has other numbers, and this page's work must not be mixed with them.
  if (next.sitting !== reading.sitting) return leave();
  const before = reading;
  [reading, readAt] = [next, at];
  if (next.state !== before.state || next.ends_at !== before.ends_at) {
    changedAt = at;
    news = Date.parse(next.ends_at) > Date.parse(before.ends_at) ? "added" : "cut";
    if (next.state === "running") resumeSaving();
    if (before.state === "over") document.querySelector("#answers > .complaint")?.remove();
  }
  show();
  if (next.terms !== shownTerms) refreshSoon();
}

function leave() {
  // Start leads on by itself.
  if (byId("start")?.ariaBusy) return;
  host = null;
  if (byId("start")) location.assign(byId("start").dataset.next);
  else location.reload();
}

async function refreshSoon() {
  if (isRefreshing) return;
  isRefreshing = true;
  await new Promise((resume) => setTimeout(resume, Math.random() * SPREAD_MS));
  const [refreshing, { terms }] = [host, reading];
  if (host && (await refresh()) && refreshing === host) shownTerms = terms;
  isRefreshing = false;
}

function askEvery() {
  if (reading.state === "running") return secondsLeft() && link === "sound" && draft.code !== "time_up" ? ASK_MS : ASK_SOON_MS;
  if (reading.state === "upcoming") {
    const untilOpen = (reading.opens_in - elapsed()) * 1000;
    return untilOpen <= 0 ? ASK_SOON_MS : untilOpen < NEAR_MS ? ASK_MS : ASK_SELDOM_MS;
  }
  const isRecent = !reading.released && performance.now() - changedAt < NEAR_MS;
  return reading.state === "ready" || isRecent ? ASK_MS : ASK_SELDOM_MS;
}

function tick() {
  // In a laptop's sleep the monotonic clock may stop, while the other goes on.
  const now = { wall: Date.now(), steady: performance.now() };
  const hasSlept = Math.abs(now.wall - ticked.wall - (now.steady - ticked.steady)) > ASK_SOON_MS;
  ticked = now;
  if (!host) return;
  if (hasSlept) askedAt = -Infinity;
  if (now.steady - askedAt >= askEvery()) ask();
  const left = reading.state === "running" ? secondsLeft() : Infinity;
  setPace(left && left < LAST_SECONDS ? PACES.lastSeconds : PACES.exam);
  if (left && left < LAST_MOMENTS) saveOutOfTurn();
  show();
}

setInterval(tick, TICK_MS);
for (const name of ["focus", "online"]) addEventListener(name, ask);
document.addEventListener("visibilitychange", () => document.hidden || ask());

document.addEventListener("draftstate", ({ detail }) => {
  draft = detail;
  if (host) show();
});

// Captured, so that the form is saved and not submitted. If it cannot be, the bar says why.
document.addEventListener("submit", async (event) => {
  const next = event.submitter?.dataset.finish;
  if (!next) return;
  event.preventDefault();
  event.stopPropagation();
  if (await saveAll()) location.assign(next);
}, true);

onShown(() => {
  host = document.querySelector("[data-clock]");
  setPace(host ? PACES.exam : PACES.usual);
  if (!host) return;
  reading = JSON.parse(host.dataset.reading);
  readAt = changedAt = performance.now();
  // The page took a while to load, so its reading is checked early.
  askedAt = readAt - Math.random() * (ASK_MS - ASK_SOON_MS);
  [shownTerms, link, draft, news] = [reading.terms, "sound", {}, null];
  show();
});
