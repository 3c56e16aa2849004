// Behaviour that templates ask for with data attributes, since the CSP forbids inline handlers.

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) window.print();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// Typed fields wait for Enter or Apply: a date fires "change" while its year is half typed.
document.addEventListener("change", ({ target }) => {
  if (target.matches("select, [type=checkbox], [type=radio]")) {
    target.closest("form[data-apply-on-change]")?.requestSubmit();
  }
});

// A live page that silently stopped updating would be worse than one that says so.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("offline")?.remove();
  if (detail.successful || detail.xhr.readyState === XMLHttpRequest.UNSENT && !detail.error) return;
  const notice = Object.assign(document.createElement("div"), {
    id: "offline",
    className: "alert alert-warning",
    role: "alert",
    textContent: document.body.dataset.offline,
  });
  document.getElementById("messages").append(notice);
});

// After the sign-in has expired, a partial update would paste the sign-in page into this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === "/sign-in/") {
    event.preventDefault();
    window.location.reload();
  }
});
