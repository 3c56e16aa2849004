// Moving a repair on the timeline by dragging or with the arrow keys. The server has the last word.

const timeline = document.getElementById("timeline");
const form = document.getElementById("move");
const notice = document.getElementById("moving");
const DAY = 86_400_000;
const DRAG_PIXELS = 4;

const { first, today, working } = timeline.dataset;
const dayOf = (date) => (Date.parse(date) - Date.parse(first)) / DAY;
const dateOf = (day) => new Date(Date.parse(first) + day * DAY).toISOString().slice(0, 10);
const dayWidth = (bar) => bar.ownerSVGElement.clientWidth / working.length;
const openDays = [...working].flatMap((works, day) => (works === "1" && day >= dayOf(today) ? [day] : []));
const movable = (event) => event.target.closest("[data-start]");

let moved = null; // {bar, day}, shown but not saved
let drag = null;

function show(bar, day) {
  cancel();
  const shift = day - dayOf(bar.dataset.start);
  if (!shift) return;
  moved = { bar, day };
  bar.setAttribute("transform", `translate(${shift * dayWidth(bar)})`);
  notice.textContent = notice.dataset.text.replace("DATE", dateOf(day));
}

function cancel() {
  moved?.bar.removeAttribute("transform");
  moved = null;
  if (notice) notice.textContent = "";
}

function save() {
  form.action = `${moved.bar.getAttribute("href")}move/`;
  form.elements.start.value = dateOf(moved.day);
  form.requestSubmit();
}

timeline.addEventListener("keydown", (event) => {
  const bar = movable(event);
  if (!bar || event.altKey || event.ctrlKey || event.metaKey) return;
  const now = moved?.day ?? dayOf(bar.dataset.start);
  if (event.key === "ArrowLeft") show(bar, openDays.findLast((day) => day < now) ?? now);
  else if (event.key === "ArrowRight") show(bar, openDays.find((day) => day > now) ?? now);
  else if (event.key === "Enter" && moved) save();
  else if (event.key === "Escape") {
    if (drag) drag.cancelled = true;
    cancel();
  } else return;
  event.preventDefault();
});

timeline.addEventListener("focusout", () => drag || cancel());
timeline.addEventListener("dragstart", (event) => event.preventDefault());

timeline.addEventListener("pointerdown", (event) => {
  const bar = movable(event);
  drag = bar && event.button === 0 ? { bar, x: event.clientX, began: false } : null;
  drag?.bar.setPointerCapture(event.pointerId);
});

timeline.addEventListener("pointermove", (event) => {
  if (!drag || drag.cancelled || !event.buttons || !openDays.length) return;
  const pixels = event.clientX - drag.x;
  drag.began ||= Math.abs(pixels) > DRAG_PIXELS;
  if (!drag.began) return;
  const wanted = dayOf(drag.bar.dataset.start) + pixels / dayWidth(drag.bar);
  show(drag.bar, openDays.reduce((a, b) => (Math.abs(b - wanted) < Math.abs(a - wanted) ? b : a)));
});

timeline.addEventListener("pointerup", () => drag?.began && moved && save());
timeline.addEventListener("pointercancel", () => {
  drag = null;
  cancel();
});

// The click that ends a drag must not also open the repair.
timeline.addEventListener("click", (event) => {
  if (drag?.began) event.preventDefault();
  drag = null;
});

// Back from a move: show that repair, and keep the message about it in sight.
const changed = document.getElementById(new URLSearchParams(location.hash.slice(1)).get("at"));
if (changed) {
  const below = changed.getBoundingClientRect().top - timeline.getBoundingClientRect().top;
  timeline.scrollTop = below - timeline.querySelector("thead").offsetHeight - 60;
  changed.focus({ preventScroll: true });
}
