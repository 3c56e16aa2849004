// Turns each select[data-picker] into a type-ahead, and limits subgroups to the chosen team.

// Text that matches nothing becomes the value, behind this sign, so that it stays in sight and
// neither the browser nor the server lets it pass for the name that was there before.
const UNMATCHED = "?";

// A Chinese input method types full-width letters, digits and spaces.
const fold = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

function choose(select, value) {
  if (value.startsWith(UNMATCHED)) select.tomselect.addOption({ value, text: value.slice(UNMATCHED.length) });
  select.tomselect.setValue(value);
}

function makePicker(select) {
  const picker = new TomSelect(select, {
    maxOptions: 100,
    openOnFocus: false,
    // Match each key as it is typed, or a quick Tab would take the previous best match.
    refreshThrottle: 0,
    highlight: false,
    score(query) {
      const typed = fold(query);
      const likeness = this.getScoreFunction(typed);
      return (option) => {
        if (option.value.startsWith(UNMATCHED)) return 0;
        return fold(option.text) === typed ? 1000 : likeness(option);
      };
    },
    render: { no_results: (_, escape) => `<div class="no-results">${escape(document.body.dataset.noMatch)}</div>` },
  });
  for (const [id, text, team] of JSON.parse(select.dataset.options ?? "[]")) {
    picker.addOption({ value: String(id), text, team: String(team ?? "") });
  }
  select.setAttribute("aria-hidden", "true");
  const input = picker.control_input;

  // A key takes the highlighted match. Clicking elsewhere takes only one that is beyond doubt.
  function settle({ byKey }) {
    const text = input.value.trim();
    if (!text) return;
    const matches = picker.search(text).items.map(({ id }) => id);
    const sure = matches.length === 1 || (matches.length && fold(picker.options[matches[0]].text) === fold(text));
    const highlighted = picker.activeOption?.dataset.value;
    let value = UNMATCHED + text;
    if (byKey && matches.length) value = matches.includes(highlighted) ? highlighted : matches[0];
    else if (sure) [value] = matches;
    picker.setTextboxValue("");
    choose(select, value);
    picker.close();
  }

  function showValidity() {
    const unmatched = select.value.startsWith(UNMATCHED);
    input.setCustomValidity(unmatched ? document.body.dataset.chooseListed : "");
    input.ariaInvalid = unmatched;
    picker.wrapper.classList.toggle("is-invalid", unmatched);
  }

  // The library leaves the highlight where it was, although a better match has come above it.
  picker.on("type", () => picker.setActiveOption(picker.dropdown_content.querySelector("[data-selectable]")));
  picker.on("change", showValidity);
  if (select.value.startsWith(UNMATCHED)) showValidity();
  picker.control.addEventListener("click", () => picker.open());
  picker.wrapper.addEventListener("blur", () => settle({ byKey: false }), { capture: true });
  picker.wrapper.addEventListener("keydown", (event) => {
    // These keys are the input method's own.
    if (event.isComposing) return event.stopPropagation();
    if (event.key === "Tab") settle({ byKey: true });
    if (event.key !== "Enter" || (picker.isOpen && !input.value.trim())) return;
    event.stopPropagation();
    event.preventDefault();
    if (!input.value.trim()) return select.form.requestSubmit(select.form.querySelector("button:not([type=button])"));
    settle({ byKey: true });
    input.reportValidity();
  }, { capture: true });
}

function limitToTeam(subgroup, team) {
  const picker = subgroup.tomselect;
  const all = Object.values(picker.options);
  const narrow = () => {
    const offered = all.filter((option) => (option.team ?? "") === team.value);
    const stays = subgroup.value.startsWith(UNMATCHED) || offered.some((option) => option.value === subgroup.value);
    const kept = stays ? picker.options[subgroup.value] : undefined;
    picker.clear(true);
    picker.clearOptions();
    picker.addOptions(kept ? [...offered, kept] : offered);
    picker.setValue(kept?.value ?? "", true);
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
