// The statement beside the editor. Until it has come, or if it cannot, there is a link to it.
import { load, onShown } from "./showing.js";

const RETRY_MS = 3000;
const STACKED = "(width <= 58rem)";

onShown(async () => {
  const link = document.querySelector("[data-statement]");
  if (!link) return;
  // Above the editor, it would push that several screens down.
  if (matchMedia(STACKED).matches && !document.getElementById("clock")) link.closest("details").open = false;
  while (link.isConnected) {
    const reply = await load(link.href).catch(() => null);
    const statement = reply?.page.querySelector("article");
    statement?.classList.remove("card");
    if (statement) link.replaceWith(statement);
    if (reply && reply.response.status < 500) return;
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
});
