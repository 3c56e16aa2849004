// Spreadsheet habits in the mileage grid: Enter and the arrows move, and a paste fills many cells.

const grid = document.getElementById("grid");
const pasteForm = document.getElementById("paste");
const cells = [...document.querySelectorAll(".km-grid input")];

grid?.addEventListener("keydown", (event) => {
  const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  const row = cells.indexOf(event.target);
  if (!step || row < 0 || event.isComposing) return;
  event.preventDefault();
  if (event.key === "Enter" && event.ctrlKey) grid.requestSubmit();
  else if (cells[row + step]) cells[row + step].focus();
  else if (step > 0) grid.querySelector("button").focus();
});

grid?.addEventListener("paste", (event) => {
  const row = cells.indexOf(event.target);
  const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
  if (row < 0 || !/[\t\n]/.test(text)) return;
  event.preventDefault();
  const lines = text.split(/\r?\n/);
  if (text.includes("\t")) {
    // Rows that name their locomotives are matched by name on the server, never by position.
    pasteForm.elements.text.value = text;
    if (cells.some((cell) => cell.value)) {
      pasteForm.classList.add("show");
      pasteForm.elements.text.focus();
    } else pasteForm.requestSubmit();
  } else if (lines.length > cells.length - row) window.alert(grid.dataset.tooMany);
  else lines.forEach((line, offset) => (cells[row + offset].value = line.trim()));
});

pasteForm?.addEventListener("submit", () => {
  for (const name of ["date", "km", "unit"]) pasteForm.elements[name].value = grid.elements[name].value;
});

// A new filter keeps the rows that have been typed in, so that their draft has a place to return to.
document.querySelector("form[role=search]")?.addEventListener("formdata", ({ formData }) => {
  for (const cell of cells.filter(({ value }) => value)) formData.append("typed", cell.name.slice(3));
});
