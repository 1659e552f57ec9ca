// The list of notes, with its search and its filters.

const STATES = new Map([
  ["", { label: "Current", test: isCurrent }],
  ["stale", { label: "Stale", test: isStale }],
  ["guard", { label: "Guards", test: (entry) => isCurrent(entry) && entry.guard }],
  ["always", { label: "Always on", test: (entry) => isCurrent(entry) && entry.always }],
  ["readme", { label: "In a README", test: (entry) => isCurrent(entry) && (entry.section || entry.promotedTo) }],
  ["retired", { label: "Retired", test: (entry) => entry.retired }],
  ["all", { label: "Current and retired", test: () => true }],
]);

const PREPARED_AT_ONCE = 500;

const searchTexts = new Map();

/** Without case or accents. */
function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function searchTextOf(entry) {
  if (!searchTexts.has(entry)) {
    const inReadme = entriesByKey.get(entry.promotedTo)?.bodyHtml;
    const triggers = Object.values(entry.triggers ?? {}).flat();
    const labels = [entry.id, entry.tag, entry.author, entry.editor, entry.feature, ...triggers];
    const title = folded(textOf(entry.titleHtml));
    const rest = folded([textOf(entry.bodyHtml), textOf(inReadme), ...labels].join(" "));
    searchTexts.set(entry, { title, all: `${title} ${rest}` });
  }
  return searchTexts.get(entry);
}

/** A little at a time once the page is up, so that the first key does not wait for it. */
function prepareSearch(start = 0) {
  const end = start + PREPARED_AT_ONCE;
  listedEntries.slice(start, end).forEach(searchTextOf);
  if (end < listedEntries.length) setTimeout(prepareSearch, 0, end);
}

function isUnder(path, paths = []) {
  return paths.some((each) => each === path || each.startsWith(`${path}/`));
}

/** Every word must be there. Entries with all of them in the title come first. */
function found({ q = "", feature, tag, author, state = "", path }) {
  const hasState = (STATES.get(state) ?? STATES.get("")).test;
  const filtered = listedEntries.filter(
    (entry) =>
      hasState(entry) &&
      (!feature || entry.feature === feature) &&
      (!tag || entry.tag === tag) &&
      (!author || entry.author === author) &&
      (!path || isUnder(path, state === "stale" ? entry.stalePaths : entry.paths)),
  );
  const words = folded(q).split(/\s+/).filter(Boolean);
  if (!words.length) return filtered;
  const hasWords = (text) => words.every((word) => text.includes(word));
  const matching = filtered.filter((entry) => hasWords(searchTextOf(entry).all));
  const byTitle = groupedBy(matching, (entry) => hasWords(searchTextOf(entry).title));
  return (byTitle.get(true) ?? []).concat(byTitle.get(false) ?? []);
}

/** Each value that a field has, with its label. */
function choicesOf(field, labelOf = (value) => value) {
  const values = new Set(listedEntries.map((entry) => entry[field]).filter(Boolean));
  const choices = [...values].map((value) => [value, labelOf(value)]);
  return [["", "All"], ...choices.sort((one, other) => one[1].localeCompare(other[1]))];
}

function filterMenu(name, choices, chosen = "") {
  const menu = withAttributes(el("select"), { name });
  for (const [value, label] of choices) menu.add(new Option(label, value));
  if (!choices.some(([value]) => value === chosen)) menu.add(new Option(chosen, chosen));
  menu.value = chosen;
  menu.addEventListener("change", () => narrowSearch({ [name]: menu.value }));
  return el("label", capitalized(name), menu);
}

function searchResults(parameters) {
  const entries = found(parameters);
  const isNarrowed = Object.values(parameters).some(Boolean);
  const summary = el(
    "p.summary",
    el("span", counted(entries.length, "result"), parameters.path && [" on ", el("code", parameters.path)]),
    isNarrowed && link("a", address("notes"), "Clear"),
  );
  summary.setAttribute("role", "status");
  if (entries.length) return [summary, pagedList(entries, entryRow)];
  if (!listedEntries.length) return [firstSteps()];
  return [summary, emptyState("Nothing matches.", el("p", "Try fewer words, or another state."))];
}

/** Only the results are made again, so the focus stays where it is. */
function narrowSearch(changes) {
  const parameters = { ...currentAddress().parameters, ...changes };
  history.replaceState({ wasSeen: true }, "", address("notes", parameters));
  document.querySelector(".results").replaceChildren(...searchResults(parameters));
}

function searchView(parameters) {
  const filters = el(
    "div.filters",
    filterMenu("feature", choicesOf("feature", featureName), parameters.feature),
    filterMenu("tag", choicesOf("tag"), parameters.tag),
    filterMenu("author", choicesOf("author"), parameters.author),
    filterMenu("state", [...STATES].map(([value, { label }]) => [value, label]), parameters.state),
  );
  return [heading("Notes"), filters, el("div.results", searchResults(parameters))];
}
