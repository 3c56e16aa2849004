// A known defect, or a line that was sent back or has something typed on it is never passed in bulk.
document.addEventListener("click", ({ target }) => {
  const section = target.closest("[data-rest-fine]")?.closest("tbody");
  for (const row of section?.querySelectorAll("tr:not([data-needs-a-look])") ?? []) {
    const fine = row.querySelector("input[value=fine]");
    const typed = [...row.querySelectorAll("input[type=text]")].some(({ value }) => value.trim());
    if (fine && !typed && !row.querySelector(":checked")) fine.checked = true;
  }
});
