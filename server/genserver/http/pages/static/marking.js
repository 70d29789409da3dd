// Marking by keyboard. Keys go by their place, so they work with a Korean layout too.
import { onShown } from "./showing.js";
import { isUnsaved } from "./unsaved.js";

document.addEventListener("keydown", (event) => {
  const form = document.querySelector("form#mark");
  if (!form || event.altKey || event.repeat || event.isComposing || event.target.closest("dialog, #rubric")) return;
  const code = event.code.replace(/^Numpad(?=\d)/, "Digit").replace("NumpadEnter", "Enter");
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  const isControlled = event.ctrlKey || event.metaKey;
  if (code === "Escape" && isTyping) return form.focus();
  if (code === "Enter" ? !isControlled && event.target.matches("a, button, summary, textarea") : isTyping || isControlled) return;
  const control = document.querySelector(`[data-key="${CSS.escape(code)}"]`);
  if (!control || form.ariaBusy) return;
  event.preventDefault();
  if (control.matches("a") && isUnsaved(form)) form.querySelector("[data-restored]").hidden = false;
  else if (control.matches("a, button, [type=checkbox]")) control.click();
  else control.focus();
});

function showTotal(form) {
  const ticked = [...form.querySelectorAll("[data-points]:checked")].map((item) => Number(item.dataset.points));
  const parts = Number(form.adjustment.value) ? [...ticked, Number(form.adjustment.value)] : ticked;
  const full = Number(form.dataset.full);
  const isFromFull = form.from_full?.checked || (parts.length > 0 && parts.every((part) => part < 0));
  const points = Math.min(Math.max(parts.reduce((sum, part) => sum + part, isFromFull ? full : 0), 0), full);
  const isGiven = ticked.length || form.adjustment.value || isFromFull;
  form.querySelector("output").value = isGiven ? Math.round(points * 1000) / 1000 : "–";
}

document.addEventListener("input", ({ target: { form } }) => form?.matches("form#mark") && showTotal(form));
onShown(() => document.querySelectorAll("form#mark").forEach(showTotal));
