// Keeping what was typed in a form while another is sent, or while its page is left for a moment.
// A form is kept whole, with the hidden fields that say what it showed. Put on a newer form, a part
// of it would overwrite changes that its user has never seen.
import { onShown } from "./showing.js";
import { withStorage } from "./storage.js";

const KEPT = "form[id][method=post]:not([data-draft], [data-native])";
// A marker moves from page to page all the time, so these come back and no one is asked.
const STASHED = "[data-keep], #rubric form";
// Where to return to, and the rubric that is on show, belong to the page and not to the typing.
const OF_THIS_PAGE = /^back$|^rubric:/;
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const keyOf = (form) => `${form.getAttribute("id")} ${form.getAttribute("action")?.split("?")[0]}`;
const fieldsOf = (form) => [...form.querySelectorAll("textarea[name], select[name], input[name]:not([type=password])")];
const valueFieldsOf = (form) => fieldsOf(form).filter(({ type, name }) => type !== "file" && !OF_THIS_PAGE.test(name));
const shown = new WeakMap();
const filledInByUser = new WeakSet();

function valuesOf(form) {
  const given = valueFieldsOf(form).filter((field) => !isTick(field) || field.checked);
  return given.map((field) => [field.name, field.value]);
}

export function isUnsaved(form) {
  const isChanged = filledInByUser.has(form) && JSON.stringify(valuesOf(form)) !== shown.get(form);
  return isChanged || form.hasAttribute("data-unsaved");
}

function fill(form, values) {
  const left = [...values];
  for (const field of valueFieldsOf(form)) {
    const at = left.findIndex(([name, value]) => name === field.name && (!isTick(field) || value === field.value));
    const [pair] = at < 0 ? [] : left.splice(at, 1);
    if (isTick(field)) field.checked = Boolean(pair);
    else if (pair) field.value = pair[1];
  }
  valueFieldsOf(form)[0]?.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Returns a function that puts it all back, once another page has been put in place. */
export function keepOthers(sent) {
  forget(sent);
  const others = [...document.querySelectorAll(KEPT)].filter((form) => form !== sent);
  const kept = others.map((form) => ({
    key: keyOf(form),
    values: (isUnsaved(form) || form.hasAttribute("data-keep")) && valuesOf(form),
    chosen: fieldsOf(form).filter((field) => field.files?.length),
  }));
  return () => {
    for (const form of document.querySelectorAll(KEPT)) {
      const { values, chosen } = kept.find(({ key }) => key === keyOf(form)) ?? {};
      if (values) fill(form, values);
      for (const old of chosen ?? []) fieldsOf(form).find((field) => field.name === old.name)?.replaceWith(old);
    }
  };
}

function forget(form) {
  withStorage("sessionStorage", (storage) => storage.removeItem(keyOf(form)));
}

function stash(form) {
  if (!isUnsaved(form)) return forget(form);
  withStorage("sessionStorage", (storage) => storage.setItem(keyOf(form), JSON.stringify(valuesOf(form))));
}

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches(KEPT)) return;
  filledInByUser.add(form);
  if (form.matches(STASHED)) stash(form);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-discard]")) return;
  forget(target.form);
  location.assign(location.href.split("#")[0]);
});

addEventListener("beforeunload", (event) => {
  const forms = [...document.querySelectorAll(`${KEPT}:not(${STASHED})`)];
  if (forms.some(isUnsaved)) event.preventDefault();
});

onShown(() => {
  for (const form of document.querySelectorAll(KEPT)) {
    shown.set(form, JSON.stringify(valuesOf(form)));
    if (!form.matches(STASHED)) continue;
    const values = JSON.parse(withStorage("sessionStorage", (storage) => storage.getItem(keyOf(form))));
    if (values) {
      fill(form, values);
      form.querySelector("[data-restored]")?.removeAttribute("hidden");
      form.closest("details")?.setAttribute("open", "");
    } else {
      stash(form);
    }
  }
});
