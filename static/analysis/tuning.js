// α matters from 0.00001 to 1, so its slider is logarithmic; the far left is exactly 0.

const DECADES = 5;
const form = document.getElementById("factors");
const toAlpha = (position) => (position ? Number((10 ** (DECADES * (position / 100 - 1))).toPrecision(2)) : 0);
const toPosition = (alpha) => (alpha > 0 ? Math.max(1, 100 * (1 + Math.log10(alpha) / DECADES)) : 0);

for (const slider of form.querySelectorAll("[data-slides]")) {
  const box = document.getElementById(slider.dataset.slides);
  const follow = () => {
    slider.value = toPosition(Number(box.value));
    slider.ariaValueText = box.value;
  };
  slider.addEventListener("input", () => {
    box.value = slider.ariaValueText = toAlpha(Number(slider.value));
  });
  box.addEventListener("input", follow);
  follow();
}

function setAlpha(box, value) {
  box.value = value;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("click", (event) => {
  const { alpha, proposal } = event.target.closest("[data-alpha], [data-proposal]")?.dataset ?? {};
  if (alpha) setAlpha(document.getElementById(document.getElementById("x-target").value), alpha);
  if (proposal) {
    // Following the link would lose the other values that were typed and not yet saved.
    event.preventDefault();
    for (const [name, value] of new URLSearchParams(proposal)) setAlpha(form.elements[name], value);
  }
});

const preview = () => form.dispatchEvent(new Event("input"));
form.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "preview") return;
  event.preventDefault();
  preview();
});
// A draft that has come back differs from what the page was drawn for.
window.addEventListener("load", () => form.querySelector("[data-discards]") && preview());
