// A form that stays open follows the server's clock, to say what a submission can still earn.
import { onRefreshed, onShown, refresh } from "./showing.js";

const LONGEST_DELAY_MS = 30_000;
let ahead = 0; // Of this computer's clock, in seconds.

const stages = () => [...document.querySelectorAll("#worth [data-until]")];

function setClock() {
  ahead = Number(stages()[0]?.dataset.now ?? 0) - Date.now() / 1000;
}

setInterval(() => {
  const time = Date.now() / 1000 + ahead;
  const present = stages().find(({ dataset: { until } }) => !until || time < Number(until)) ?? stages().at(-1);
  if (!present?.hidden) return;
  for (const stage of stages()) stage.hidden = stage !== present;
  // The rest of the page can wait, and a whole class must not ask for it at the deadline.
  setTimeout(refresh, Math.random() * LONGEST_DELAY_MS);
}, 250);

onShown(setClock);
onRefreshed(setClock);
