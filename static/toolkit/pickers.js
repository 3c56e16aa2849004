// Turns each select[data-picker] into a type-ahead, and limits subgroups to the chosen team.

function makePicker(select) {
  const picker = new TomSelect(select, {
    maxOptions: 100,
    openOnFocus: false,
    // Match each key as it is typed, or a quick Tab would take the previous best match.
    refreshThrottle: 0,
    highlight: false,
    render: { no_results: (_, escape) => `<div class="no-results">${escape(document.body.dataset.noMatch)}</div>` },
  });
  for (const [id, text, team] of JSON.parse(select.dataset.options ?? "[]")) {
    picker.addOption({ value: String(id), text, team: String(team ?? "") });
  }
  select.setAttribute("aria-hidden", "true");
  picker.control.addEventListener("click", () => picker.open());
  picker.control_input.addEventListener("keydown", (event) => {
    // The library's own selectOnTab keeps the focus here, which costs a second Tab.
    if (event.key === "Tab" && picker.isOpen && picker.activeOption && picker.inputValue()) {
      picker.onOptionSelect(event, picker.activeOption);
    }
    if (event.key === "Enter" && !picker.isOpen) {
      event.stopImmediatePropagation();
      event.preventDefault();
      select.form.requestSubmit(select.form.querySelector("button:not([type=button])"));
    }
  }, { capture: true });
}

function limitToTeam(subgroup, team) {
  const picker = subgroup.tomselect;
  const all = Object.values(picker.options);
  const narrow = () => {
    const offered = all.filter((option) => (option.team ?? "") === team.value);
    const kept = offered.some((option) => option.value === subgroup.value) ? subgroup.value : "";
    picker.clear(true);
    picker.clearOptions();
    picker.addOptions(offered);
    picker.setValue(kept, true);
  };
  team.addEventListener("change", narrow);
  narrow();
}

function makePickers(root) {
  const selects = [...root.querySelectorAll("select[data-picker]:not(.tomselected)")];
  selects.forEach(makePicker);
  for (const select of selects.filter(({ name }) => name.endsWith("subgroup"))) {
    const team = select.form.elements[select.name.replace(/subgroup$/, "team")];
    if (team?.tomselect) limitToTeam(select, team);
  }
}

makePickers(document);
document.addEventListener("htmx:load", ({ target }) => makePickers(target));
