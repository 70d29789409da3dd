// The lines on the histogram of final grades. Each one only edits its field: the server counts.
import { onShown } from "./showing.js";

const SVG = "http://www.w3.org/2000/svg";
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const fields = (name) => [...document.querySelectorAll(`#scheme [name=${name}]`)];

function element(name, attributes) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

function lineFor(chart, field) {
  const line = element("svg", { class: "cutoff", role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": 100 });
  line.append(element("rect", { x: -12, width: 24, height: 196 }), element("line", { y1: 20, y2: 196 }), element("text", { y: 14 }));
  line.addEventListener("keydown", (event) => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    move(field, field.valueAsNumber + STEPS[event.key] * (event.shiftKey ? 0.1 : 1));
  });
  line.addEventListener("pointerdown", (event) => line.setPointerCapture(event.pointerId));
  line.addEventListener("pointermove", (event) => {
    if (!line.hasPointerCapture(event.pointerId)) return;
    const { left, width } = chart.getBoundingClientRect();
    move(field, Math.round((200 * (event.clientX - left)) / width) / 2);
  });
  return line;
}

/** A line stops short of its neighbours, so that the letters keep their order. */
function move(field, wanted) {
  const [now, others] = [field.valueAsNumber, fields("cutoff").filter((each) => each !== field && each.value).map((each) => each.valueAsNumber)];
  const lowest = Math.max(0, ...others.filter((each) => each < now)) + 0.1;
  const highest = Math.min(100, ...others.filter((each) => each > now).map((each) => each - 0.1));
  const value = Number(Math.min(Math.max(wanted, lowest), highest).toFixed(2));
  if (value === now) return;
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

onShown(() => {
  const [chart, form] = [document.getElementById("histogram"), document.getElementById("scheme")];
  if (!chart || !form) return;
  const lines = fields("cutoff").map((field) => lineFor(chart, field));
  const draw = () => {
    const letters = fields("letter");
    for (const [at, { value }] of fields("cutoff").entries()) {
      lines[at].setAttribute("display", value ? "inline" : "none");
      lines[at].setAttribute("x", `${Math.min(Math.max(Number(value), 0), 100)}%`);
      lines[at].setAttribute("aria-valuenow", Number(value));
      lines[at].setAttribute("aria-label", chart.dataset.label.replace("{}", () => letters[at].value));
      lines[at].lastChild.textContent = letters[at].value;
    }
  };
  chart.querySelector("[data-lines]").replaceChildren(...lines);
  form.addEventListener("input", draw);
  draw();
});
