// Once a component is chosen, fills in its usual team and subgroup and offers its usual contents.

const form = document.querySelector("form[data-suggest-url]");
const { component, team, subgroup, fault } = form.elements;
const contents = document.getElementById("usual-contents");
// A crew that the user or the stored record chose is never replaced by a suggestion. The mark
// says which crew was suggested, and comes back with the form after a warning.
const crewMark = form.elements.crew_is_suggested;
const crewIsSuggested = () => !team.value || crewMark.value === `${team.value}/${subgroup.value}`;
const isTypedIn = (select) => select.tomselect.control_input.value !== "";
let filling = false;
let pending = null;

async function suggest({ fillTeam = false, fillSubgroup = false } = {}) {
  const query = new URLSearchParams({ component: component.value, fault: fault.value });
  if (!fillTeam) query.set("team", team.value);
  const request = fetch(`${form.dataset.suggestUrl}?${query}`).then((reply) => reply.json());
  pending = request;
  try {
    const usual = await request;
    if (pending !== request) return;
    contents?.replaceChildren(...usual.contents.map((text) => new Option(text)));
    filling = true;
    if (isTypedIn(team)) return;
    if (fillTeam) team.tomselect.setValue(usual.team ?? "");
    if (fillSubgroup && !isTypedIn(subgroup)) subgroup.tomselect.setValue(usual.subgroup ?? "");
    if (fillTeam) crewMark.value = `${team.value}/${subgroup.value}`;
  } finally {
    filling = false;
    if (pending === request) pending = null;
  }
}

function chosenByUser(then) {
  return () => {
    if (filling) return;
    crewMark.value = "";
    pending = null;
    then?.();
  };
}

component.addEventListener("change", () => suggest({ fillTeam: crewIsSuggested(), fillSubgroup: crewIsSuggested() }));
team.addEventListener("change", chosenByUser(() => suggest({ fillSubgroup: Boolean(team.value) })));
subgroup.addEventListener("change", chosenByUser());
for (const radio of fault) radio.addEventListener("change", () => pending || suggest());

// A fast typist can press Enter before the suggestion has arrived.
form.addEventListener("submit", (event) => {
  if (!pending) return;
  event.preventDefault();
  pending.finally(() => setTimeout(() => form.requestSubmit(event.submitter)));
});

if (component.value) suggest();
form.elements[form.dataset.focus]?.tomselect.focus();
