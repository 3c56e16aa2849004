// Marks the class column's row, whose kind has no effect, and hides the other method's setting.

const { target, method, most_rules: mostRules, clusters } = document.querySelector("[name=target]").form;

function showChoices() {
  for (const row of document.querySelectorAll("[data-column]")) {
    const isClass = row.dataset.column === target.value;
    row.querySelector("select").hidden = isClass;
    row.querySelector(".tag").hidden = !isClass;
  }
  // A hidden field that is invalid would block the form with nothing to see.
  mostRules.parentElement.hidden = method.value === "paper" && mostRules.validity.valid;
  clusters.parentElement.hidden = method.value !== "paper" && clusters.validity.valid;
}

target.form.addEventListener("change", showChoices);
showChoices();
