const all = (selector) => [...document.querySelectorAll(selector)];
const form = document.querySelector(".filter");
const claims = all(".claim").map((card) => [card, card.textContent.toLowerCase()]);
const named = (hash) => document.getElementById(decodeURIComponent(hash.slice(1)));

// The address holds the filter and the search, so that Back and a reload keep them.
function filter() {
  const asked = new URLSearchParams(location.search);
  const [verdict, search] = [asked.get("verdict") ?? "", asked.get("search") ?? ""];
  form.verdict.value = verdict;
  form.search.value = search;
  const words = search.toLowerCase().split(/\s+/);
  for (const [card, text] of claims) {
    card.hidden = !words.every((word) => text.includes(word)) || (verdict && !card.classList.contains(verdict));
  }
  form.count.value = `${all(".claim:not([hidden])").length} shown`;
  form.parentNode.classList.toggle("filtered", Boolean(verdict || search));
}

function show() {
  filter();
  const target = named(location.hash);
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  return target;
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", (event) => {
  const address = new URL("#claims", location);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const typing = event.target === form.search; // One search is one step back, not one for each key.
  history[typing && history.state?.typing ? "replaceState" : "pushState"]({ typing }, "", address);
  show().scrollIntoView();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = new URL(link.href);
  if (link.dataset.filter) address.search = `verdict=${link.dataset.filter}`;
  else if (named(address.hash).closest("[hidden]")) address.search = "";
  history.pushState(null, "", address);
  const target = show();
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus({ preventScroll: true });
});

addEventListener("popstate", show);
show()?.scrollIntoView();
