// Behaviour that templates ask for with data attributes, since the CSP forbids inline handlers.

// One page of a list would pass for all of it on paper, so the whole list is fetched first.
function printAll() {
  const url = new URL(location);
  if (!document.querySelector("[data-paged]") || url.searchParams.has("all_rows")) return window.print();
  url.searchParams.set("all_rows", "1");
  url.hash = "print";
  location.assign(url);
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) printAll();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  printAll();
});

window.addEventListener("load", () => {
  if (location.hash !== "#print") return;
  history.replaceState(null, "", location.pathname + location.search);
  if (!document.querySelector("[data-not-whole]")) window.print();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// The server saves a form once however often it is sent. This spares it the second click, and
// keeps the first answer's cookies. A download leaves the page as it is, so the wait must end.
const DOUBLE_CLICK_MS = 5000;
let sentAt = new WeakMap();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (event.timeStamp - (sentAt.get(form) ?? -Infinity) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(form, event.timeStamp);
});
window.addEventListener("pageshow", () => (sentAt = new WeakMap()));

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
