const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const filter = (verdict) => (document.querySelector(`.filter [value="${verdict}"]`).checked = true);

// A link must reach its target even if the filter hides it or it is folded away.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target) return;
  if (link.dataset.filter) filter(link.dataset.filter);
  else if (!target.offsetParent) filter("all");
  if (target.matches("details")) target.open = true;
});
document.querySelector(".filter").addEventListener("change", () => {
  document.getElementById("claims").scrollIntoView();
});

for (const node of all(".graph a")) {
  const pick = (on) => {
    const graph = node.closest("svg");
    for (const edge of all(`[data-ends~="${node.getAttribute("href").slice(1)}"]`, graph)) {
      const ends = edge.dataset.ends.split(" ").map((id) => graph.querySelector(`[href="#${id}"]`));
      for (const part of [edge, ...ends]) part.classList.toggle("near", on);
    }
  };
  for (const name of ["mouseenter", "focus"]) node.addEventListener(name, () => pick(true));
  for (const name of ["mouseleave", "blur"]) node.addEventListener(name, () => pick(false));
}
