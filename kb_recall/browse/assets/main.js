// Showing the view that the address names.

const VIEWS = new Map([
  ["", { draw: overviewView, tab: "" }],
  ["feature", { draw: featureView, tab: "" }],
  ["notes", { draw: searchView, tab: "notes" }],
  ["note", { draw: noteView, tab: "notes" }],
  ["code", { draw: codeView, tab: "code" }],
  ["review", { draw: findingsView, tab: "review" }],
]);
const TABS = [["", "Features"], ["notes", "Notes"], ["code", "Code"], ["review", "To review"]];

function tabLink([view, label], currentTab) {
  const count = view === "review" && data.findings.length;
  const tab = link("a", address(view), label, count && badge(count.toLocaleString("en"), "warn"));
  if (view === currentTab) tab.setAttribute("aria-current", "page");
  return tab;
}

function showView() {
  const { view, parameters } = currentAddress();
  const { draw, tab } = VIEWS.get(view) ?? { draw: () => notFound("view") };
  document.querySelector("nav").replaceChildren(...TABS.map((each) => tabLink(each, tab)));
  main.replaceChildren(el("div", draw(parameters)));
  if (searchBox.value !== (parameters.q ?? "")) searchBox.value = parameters.q ?? "";
  document.title = `${main.querySelector("h1").textContent} · recall`;
}

searchBox.addEventListener("input", () => {
  const { view, parameters } = currentAddress();
  if (view === "notes") {
    narrowSearch({ q: searchBox.value });
  } else {
    history.pushState(null, "", address("notes", { q: searchBox.value, feature: parameters.slug }));
    showView();
  }
  scrollTo(0, 0);
});

addEventListener("hashchange", () => {
  showView();
  main.focus({ preventScroll: true });
  // Going back, the browser restores the place on a view that has been seen.
  if (!history.state?.wasSeen) scrollTo(0, 0);
  history.replaceState({ wasSeen: true }, "");
});

const audience = data.isPersonal ? "It includes your personal notes and usage." : "It holds only shared notes.";
const written = new Date(data.written).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
document.getElementById("written").textContent = `Written by recall browse on ${written}. ${audience}`;
document.getElementById("project").textContent = data.project;
history.replaceState({ wasSeen: true }, "");
showView();
requestAnimationFrame(() => setTimeout(prepareSearch));
