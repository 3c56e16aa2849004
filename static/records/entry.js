// Once a component is chosen, fills in its usual team and subgroup and offers its usual contents.

const form = document.querySelector("form[data-suggest-url]");
const { component, team, subgroup, fault } = form.elements;
const contents = document.getElementById("usual-contents");
// A crew that the user or the stored record chose is never replaced by a suggestion.
let crewIsSuggested = !team.value;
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
    if (fillTeam) team.tomselect.setValue(usual.team ?? "");
    if (fillSubgroup) subgroup.tomselect.setValue(usual.subgroup ?? "");
  } finally {
    filling = false;
    if (pending === request) pending = null;
  }
}

function chosenByUser(then) {
  return () => {
    if (filling) return;
    crewIsSuggested = !team.value;
    pending = null;
    then?.();
  };
}

component.addEventListener("change", () => suggest({ fillTeam: crewIsSuggested, fillSubgroup: crewIsSuggested }));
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
