// Every page works without these. They keep what was typed, and spare reloads.
import "./forms.js";
import "./cutoffs.js";
import "./deadline.js";
import "./exams.js";
import "./locked.js";
import "./marking.js";
import "./opening.js";
import "./running.js";
import "./sitting.js";
import "./statement.js";
import "./typeset.js";
import { onShown } from "./showing.js";

document.querySelector("[data-send-at-once]")?.submit();

document.querySelector("[data-focus]")?.focus({ preventScroll: true });

onShown(() => {
  for (const field of document.querySelectorAll("[data-own-zone]")) {
    field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const text = target.previousElementSibling;
  getSelection().selectAllChildren(text); // Without HTTPS there is no clipboard to write to.
  await navigator.clipboard?.writeText(text.textContent);
  if (navigator.clipboard) target.textContent = target.dataset.copy;
});
