// Saving the answer form on the server as it is filled in. Until the server has a text, this
// browser keeps it.
import { focusOn, setText } from "./editing.js";
import { onRefreshed, onShown, refresh, showNews, showParts } from "./showing.js";
import { withStorage } from "./storage.js";

/** In milliseconds: the pause in typing, the longest wait during it, and the wait after a failure. */
export const PACES = {
  usual: { pause: 600, longest: 4000, retry: 3000 },
  exam: { pause: 500, longest: 1500, retry: 1000 },
  lastSeconds: { pause: 0, longest: 0, retry: 250 },
};
const TEXT_TIMEOUT_MS = 20_000; // A connection that died in silence must not hold up every later save.
const MAX_KEEPALIVE_BYTES = 60_000; // Browsers refuse more from a page that is closing.
const TAB = Math.random().toString(36).slice(2);

let form, timer, waitingSince, isSaving, isSubmitting, beingSubmitted, lastFault;
let pace = PACES.usual;
let submissions = 0;
/** By text field. `known` has the text that the server confirmed, then those sent since. */
let states = new Map();
let newFiles = new Set();
let removedFiles = new Set();
let leftOut = new Set();
/** By file field: why the server would not keep its file. */
let refusals = new Map();

const field = (name) => form.elements.namedItem(name);
const short = (name) => name.slice("typed:".length);
const isPending = ([name, { known }]) => known.length > 1 || field(name).value !== known[0];
const pending = () => [...states].filter(isPending);
const storagePrefix = () => `draft ${field("instance").value} `;
const hasWork = () => pending().some(([, state]) => !state.clash) || newFiles.size || removedFiles.size;

function keepLocally() {
  const texts = pending().map(([name, { known }]) => [name, field(name).value, known]);
  const key = storagePrefix() + TAB;
  return withStorage("localStorage", (storage) => {
    if (texts.length) storage.setItem(key, JSON.stringify(texts));
    else storage.removeItem(key);
    return true;
  });
}

function recoverLocal() {
  const left = withStorage("localStorage", (storage) =>
    Object.keys(storage)
      .filter((key) => key.startsWith(storagePrefix()))
      .flatMap((key) => {
        const texts = JSON.parse(storage.getItem(key));
        storage.removeItem(key);
        return texts;
      }),
  );
  for (const [name, text, known] of (left ?? []).filter(([name]) => states.has(name))) {
    const state = states.get(name);
    if (text === field(name).value) continue;
    if (isPending([name, state])) {
      showClash(name, text); // Two tabs were closed with it unsaved.
    } else {
      setText(field(name), text);
      state.known = [...known, text];
    }
  }
  if (pending().length) saveSoon();
}

function tell(state, words) {
  const line = document.getElementById("draft-state");
  const [refusal] = refusals.values();
  line.textContent = refusal ?? words ?? line.dataset[state] ?? "";
  line.className = refusal ? "callout bad" : "aside";
  // That line is far below the editor.
  const brief = document.getElementById("code-state");
  if (brief) brief.textContent = brief.dataset[state] ?? "";
  const detail = { state: refusal ? "refused" : state, code: lastFault?.code, willRetry: lastFault?.isLost };
  document.dispatchEvent(new CustomEvent("draftstate", { detail }));
}

const tellFault = () => tell("failed", lastFault.isLost ? undefined : lastFault.refusal);

function saveSoon() {
  keepLocally();
  if (lastFault) tellFault();
  else tell("saving");
  waitingSince ??= performance.now();
  clearTimeout(timer);
  timer = setTimeout(save, Math.min(pace.pause, waitingSince + pace.longest - performance.now()));
}

/** The texts that the server lacks. One whose save was not confirmed goes again, as it was. */
function textsToSave(isLeaving) {
  const body = new FormData();
  for (const name of ["instance", "earlier"]) body.append(name, field(name).value);
  const sent = pending().filter(([, state]) => !state.clash).map(([name, state]) => {
    const text = state.known.length > 1 && !isLeaving ? state.known.at(-1) : field(name).value;
    body.append(name, text);
    for (const each of state.known) body.append(`known:${short(name)}`, each);
    if (text !== state.known.at(-1)) state.known.push(text);
    return [name, text];
  });
  keepLocally();
  return { body, sent };
}

async function post(body, options) {
  const response = await fetch(form.dataset.draft, { method: "post", body, ...options }).catch(() => null);
  if (response?.ok) return response.json().catch(() => ({ isLost: true }));
  const isLost = !response || response.status >= 500 || [401, 408, 429].includes(response.status);
  const page = new DOMParser().parseFromString((await response?.text().catch(() => "")) ?? "", "text/html");
  const error = page.querySelector("[data-error]");
  return { isLost, refusal: error?.textContent ?? "", code: error?.dataset.error };
}

async function save() {
  if (isSaving || isSubmitting || !form?.isConnected) return;
  waitingSince = null;
  isSaving = true;
  const [saving, submitted] = [form, submissions];
  const isCurrent = () => saving === form && submitted === submissions && !isSubmitting;
  const fault = (await saveTexts(isCurrent)) ?? (await saveFiles(isCurrent));
  isSaving = false;
  if (!form) return;
  keepLocally();
  lastFault = isCurrent() ? fault : null;
  if (lastFault) {
    tellFault();
    clearTimeout(timer);
    if (fault.isLost || waitingSince) timer = setTimeout(save, pace.retry);
  } else if (hasWork()) {
    saveSoon();
  } else if (isCurrent()) {
    tell(pending().length ? "clash" : "saved");
  }
}

async function saveTexts(isCurrent) {
  const { body, sent } = textsToSave(false);
  if (!sent.length) return null;
  const reply = await post(body, { signal: AbortSignal.timeout?.(TEXT_TIMEOUT_MS) });
  if (!isCurrent()) return null;
  for (const [name, text] of sent) {
    const state = states.get(name);
    if (reply.newer && name in reply.newer) {
      // It may be this tab's own later text, which overtook this one.
      const own = state.known.lastIndexOf(reply.newer[name]);
      if (own < 0) showClash(name, reply.newer[name]);
      else state.known = state.known.slice(own);
    } else if (reply.newer) {
      // A later text may have left meanwhile, as the tab was hidden.
      state.known = state.known.slice(state.known.lastIndexOf(text));
      state.touchedAt = performance.now();
    } else if (!reply.isLost && reply.code !== "time_up") {
      // After `time_up`, a save whose reply was lost may yet be the one that was handed in.
      state.known = state.known.slice(0, 1);
    }
  }
  if (reply.newer && reply.earlier !== field("earlier").value) refresh();
  return reply.newer ? null : reply;
}

async function saveFiles(isCurrent) {
  if (!isCurrent() || !(newFiles.size || removedFiles.size)) return null;
  const body = new FormData();
  for (const name of ["instance", "earlier"]) body.append(name, field(name).value);
  // One at a time, so that a refusal is about one field.
  const inputs = [...newFiles].slice(0, 1).map((input) => [input, input.files[0]]);
  const removed = [...removedFiles];
  for (const [input] of inputs) for (const file of input.files) body.append(input.name, file);
  for (const id of removed) body.append("unchoose", id);
  const reply = await post(body);
  if (!isCurrent()) return null;
  // The field is emptied only once the page names the saved file in its place.
  if (reply.isLost || (reply.newer && !(await refresh()))) return { isLost: true };
  if (reply.code === "time_up") return reply; // They wait here, since time may be added.
  for (const id of removed) removedFiles.delete(id);
  for (const [input] of inputs.filter(([input, file]) => input.files[0] === file)) {
    newFiles.delete(input);
    if (reply.newer) input.value = "";
    else refusals.set(input, reply.refusal);
  }
  return reply.newer ? null : reply;
}

function showClash(name, theirs) {
  const state = states.get(name);
  state.clash?.remove();
  const box = (state.clash = document.getElementById("clash").content.firstElementChild.cloneNode(true));
  box.querySelector("pre").textContent = theirs;
  box.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    if (target.value === "theirs") setText(field(name), theirs);
    Object.assign(state, { known: [...state.known, theirs, field(name).value], clash: null });
    box.remove();
    focusOn(field(name));
    saveSoon();
  });
  document.getElementById(`unsent-${short(name)}`).after(box);
}

/** Not if the questions have changed since this form was shown, or the student has fresh numbers. */
function asksTheSame(page) {
  const shape = (one) => [...(one?.querySelectorAll("[name^='was:']") ?? [])].map(({ name }) => name).join();
  const fresh = page.querySelector("[data-draft]");
  return shape(fresh) === shape(form) && fresh?.elements.instance.value === field("instance").value;
}

/** The whole form, for Submit or Run. */
export function draftFields(button) {
  const fields = new FormData(form);
  if (button?.name) fields.append(button.name, button.value);
  for (const [name, { known }] of states) for (const each of known) fields.append(`known:${short(name)}`, each);
  const chosen = fields.getAll("chosen").filter((id) => !removedFiles.has(id));
  fields.delete("chosen");
  for (const id of chosen) fields.append("chosen", id);
  return fields;
}

/** Call it as the form is sent. Give the function that it returns the reply, or null for none. */
export function beginSubmission() {
  const sent = [...states].map(([name, state]) => [state, name, field(name).value]);
  const inputs = [...form.querySelectorAll("[type=file]")].map((input) => [input, input.files[0]]);
  [isSubmitting, beingSubmitted] = [true, sent];
  submissions += 1;
  return (reply) => {
    isSubmitting = false;
    if (!reply) {
      if (hasWork()) saveSoon();
      return refresh();
    }
    if (!asksTheSame(reply.page)) return location.assign(reply.response.url);
    const isTyping = sent.some(([, name, text]) => field(name).value !== text);
    for (const [state, name, text] of sent) {
      state.clash?.remove();
      // The server may show a submitted text in a tidier form.
      const tidied = field(name).value !== text && reply.page.getElementById(`unsent-${short(name)}`)?.hidden;
      Object.assign(state, { known: [tidied ? reply.page.getElementById(field(name).id).value : text], clash: null });
      if (field(name).value === text) state.touchedAt = 0;
    }
    for (const [input] of inputs.filter(([input, file]) => input.files[0] === file)) {
      newFiles.delete(input);
      input.value = "";
    }
    leftOut.clear();
    refusals.clear();
    lastFault = null;
    keepLocally();
    tell("submitted");
    if (!showParts(reply)) return location.assign(reply.response.url);
    document.getElementById("notice")?.remove();
    document.querySelector(".heading").before(reply.page.getElementById("notice") ?? "");
    if (hasWork()) saveSoon();
    document.getElementById("result-pane")?.toggleAttribute("open", true);
    document.querySelector("#result-pane .pane")?.scrollTo(0, 0);
    if (!isTyping) showNews();
  };
}

// A field that is left alone here follows what is typed or submitted elsewhere.
onRefreshed(({ page, askedAt }) => {
  if (!form || !asksTheSame(page)) return;
  const fresh = page.querySelector("[data-draft]").elements;
  const follow = (name) => setText(field(name), fresh.namedItem(name).value);
  follow("earlier");
  for (const [name, state] of states) {
    follow(`was:${short(name)}`);
    const hasArrived = lastFault?.code === "time_up" && field(name).value === fresh.namedItem(name).value;
    if (!hasArrived && (isPending([name, state]) || state.touchedAt > askedAt)) continue;
    follow(`shown:${short(name)}`);
    if (field(name).value !== fresh.namedItem(name).value) follow(name);
    state.known = [field(name).value];
    const note = `unsent-${short(name)}`;
    document.getElementById(note).replaceWith(page.getElementById(note));
  }
  for (const tick of form.querySelectorAll("[name=remove]")) tick.checked = leftOut.has(tick.value);
  if (lastFault?.code === "time_up" && !hasWork()) save();
});

document.addEventListener("input", ({ target }) => {
  if (!form || target.form !== form) return;
  if (target.name === "remove") return leftOut[target.checked ? "add" : "delete"](target.value);
  refusals.delete(target);
  if (target.type === "file") newFiles.add(target);
  else states.get(target.name).touchedAt = performance.now();
  saveSoon();
  if (target.type === "file") save();
});

document.addEventListener("click", ({ target }) => {
  const { unchoose, revert, confirm: question } = target.dataset;
  if (unchoose) {
    removedFiles.add(unchoose);
    save();
  } else if (revert && confirm(question)) {
    setText(field(revert), target.value);
    target.parentElement.hidden = true;
    focusOn(field(revert));
    field(revert).dispatchEvent(new Event("input", { bubbles: true }));
  }
});

export function setPace(next) {
  const hasChanged = next !== pace;
  pace = next;
  if (hasChanged) resumeSaving();
}

export function resumeSaving() {
  if (form && hasWork()) save();
}

/** For an exam's last moments: the newest text does not wait for the reply to an older one. */
export function saveOutOfTurn() {
  if (!form || !(isSaving || isSubmitting)) return;
  for (const [{ known }, , text] of isSubmitting ? beingSubmitted : []) if (!known.includes(text)) known.push(text);
  const isUnsent = ([name, { known, clash }]) => !clash && field(name).value !== known.at(-1);
  if ([...states].some(isUnsent)) post(textsToSave(true).body);
}

/** Whether the server then has all that the form holds. */
export async function saveAll() {
  do {
    while (isSaving || isSubmitting) await new Promise((resume) => setTimeout(resume, 50));
    await save();
  } while (form?.isConnected && hasWork() && !lastFault);
  return Boolean(form) && !(hasWork() || pending().length || refusals.size);
}

export function saveBeforeLeaving() {
  if (!form || isSubmitting) return;
  const { body, sent } = textsToSave(true);
  const size = new Blob([...body.values()]).size;
  if (sent.length) post(body, { keepalive: size < MAX_KEEPALIVE_BYTES });
}

// Signing out saves what is unsaved, then leaves nothing of it in this browser.
document.addEventListener("submit", async (event) => {
  const { target } = event;
  if (!target.hasAttribute("data-forget-drafts")) return;
  event.preventDefault();
  if (form && pending().length) {
    const isClashing = pending().some(([, state]) => state.clash);
    const { newer } = await post(textsToSave(true).body);
    const isSaved = newer && !Object.keys(newer).length && !isClashing;
    if (!isSaved && !confirm(document.getElementById("draft-state").dataset.leaving)) return;
  }
  form = null;
  for (const name of ["localStorage", "sessionStorage"]) withStorage(name, (storage) => storage.clear());
  target.submit();
});

document.addEventListener("visibilitychange", () => {
  if (document.hidden) saveBeforeLeaving();
  else if (form) refresh();
});
addEventListener("focus", () => form && refresh());
addEventListener("online", save);
addEventListener("beforeunload", (event) => {
  // Only the server can keep a file.
  if (form && (newFiles.size || refusals.size || (pending().length && !keepLocally()))) event.preventDefault();
});

onShown(() => {
  form = document.querySelector("[data-draft]");
  const texts = [...(form?.querySelectorAll("[name^='typed:']") ?? [])];
  states = new Map(texts.map((each) => [each.name, { known: [each.defaultValue.replace(/\r\n?/g, "\n")], touchedAt: 0 }]));
  [newFiles, removedFiles, leftOut, refusals] = [new Set(), new Set(), new Set(), new Map()];
  [lastFault, waitingSince] = [null, null];
  if (form) recoverLocal();
});
