// Follows a diagram's links in place, keeping the scroll position and the keyboard focus.

document.addEventListener("click", async (event) => {
  const link = event.target.closest("#tree-view .diagram a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const url = link.getAttribute("href");
  const { scrollLeft } = link.closest(".diagram");
  await htmx.ajax("GET", url, { target: "#tree-view", select: "#tree-view", swap: "outerHTML" });
  history.replaceState(null, "", url);
  document.querySelector("#tree-view .diagram").scrollLeft = scrollLeft;
  document.getElementById(link.id)?.focus({ preventScroll: true });
  if (/^node-/.test(link.id) && !/-more$/.test(link.id)) {
    document.querySelector("#tree-view .node-facts")?.scrollIntoView({ block: "nearest" });
  }
});
