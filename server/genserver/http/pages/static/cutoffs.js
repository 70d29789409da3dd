// The lines on the histogram of final grades. Each one only edits its field: the server counts.
import { onRefreshed, onShown } from "./showing.js";

const SVG = "http://www.w3.org/2000/svg";
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const fields = (name) => [...document.querySelectorAll(`#scheme [name=${name}]`)];

/** A letter with only a quota has its line where that quota ends. */
function placeOf(field) {
  if (field.value) return Math.min(Math.max(field.valueAsNumber, 0), 100);
  const letter = fields("letter")[fields("cutoff").indexOf(field)].value;
  const allotted = [...document.querySelectorAll("#allotted > svg")].find((each) => each.dataset.letter === letter);
  return allotted ? parseFloat(allotted.getAttribute("x")) : null;
}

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
    move(field, placeOf(field) + STEPS[event.key] * (event.shiftKey ? 0.1 : 1));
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
  const [now, others] = [placeOf(field), fields("cutoff").filter((each) => each !== field && each.value).map((each) => each.valueAsNumber)];
  const lowest = Math.max(0, ...others.filter((each) => each < now)) + 0.1;
  const highest = Math.min(100, ...others.filter((each) => each > now).map((each) => each - 0.1));
  const value = Number(Math.min(Math.max(wanted, lowest), highest).toFixed(2));
  if (value === now) return;
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function draw() {
  const chart = document.getElementById("histogram");
  const letters = fields("letter");
  for (const [at, field] of chart ? fields("cutoff").entries() : []) {
    const [line, place] = [chart.querySelector("[data-lines]").children[at], placeOf(field)];
    line.classList.toggle("unset", !field.value);
    line.setAttribute("display", place === null ? "none" : "inline");
    line.setAttribute("x", `${place ?? 0}%`);
    line.setAttribute("aria-valuenow", place ?? 0);
    line.setAttribute("aria-label", chart.dataset.label.replace("{}", () => letters[at].value));
    line.lastChild.textContent = letters[at].value;
  }
}

onRefreshed(draw);

onShown(() => {
  const [chart, form] = [document.getElementById("histogram"), document.getElementById("scheme")];
  if (!chart || !form) return;
  chart.querySelector("[data-lines]").replaceChildren(...fields("cutoff").map((field) => lineFor(chart, field)));
  form.addEventListener("input", draw);
  draw();
});
