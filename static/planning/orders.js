// The server makes one order of a double click, and refuses a repeated step. This spares the user that refusal.
const REPEAT_MS = 3000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-once]") || event.defaultPrevented) return;
  if (event.timeStamp - (sentAt.get(form) ?? -Infinity) < REPEAT_MS) event.preventDefault();
  else sentAt.set(form, event.timeStamp);
});

// A known defect or a line that was sent back is never passed in bulk.
document.addEventListener("click", ({ target }) => {
  const section = target.closest("[data-rest-fine]")?.closest("tbody");
  for (const row of section?.querySelectorAll("tr:not([data-needs-a-look])") ?? []) {
    const fine = row.querySelector("input[value=fine]");
    if (fine && !row.querySelector(":checked")) fine.checked = true;
  }
});
