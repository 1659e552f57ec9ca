// The pieces that several views share.

const PAGE_SIZE = 50;
const EXCERPT_CHARS = 400; // more than its two lines hold
const LONG_TITLE_CHARS = 120;
const COPIED_MILLISECONDS = 1500;

function badge(text, tone = "plain") {
  return el(`span.badge.${tone}`, text);
}

function stateBadges(entry) {
  return [
    entry.retired && badge(entry.retired),
    isStale(entry) && badge("stale", "warn"),
    entry.guard && badge("guard", "accent"),
    entry.always && badge("always on", "accent"),
    entry.pinned && badge("pinned", "accent"),
    entry.golden && badge("proven", "good"),
    (entry.section || entry.promotedTo) && badge("README"),
  ];
}

function statusBadge(feature) {
  if (feature.isPrivate) return badge("private");
  if (feature.isStanding) return null;
  return badge(feature.status, feature.status === "active" ? "good" : "plain");
}

/** Short facts, with dots between them. */
function facts(...parts) {
  return el("span.facts", parts.filter(Boolean).map((part) => el("span", part)));
}

function featureLink(slug) {
  return link("a", featureAddress(slug), featureName(slug));
}

function entryLink(key) {
  const entry = entriesByKey.get(key);
  return link("a", entryAddress(entry), titleOf(entry));
}

/** A note with no line break is all title, which is too much for bold type. */
function titleOf(entry) {
  return rendered(entry.titleHtml?.length > LONG_TITLE_CHARS ? "span.long" : "span", entry.titleHtml);
}

function excerptOf(entry) {
  const text = textOf(entry.bodyHtml).trim();
  const repeatsTitle = !isNote(entry) && !text.includes("\n");
  return text && !repeatsTitle && el("span.excerpt", text.slice(0, EXCERPT_CHARS));
}

function entryRow(entry, { inTimeline = false } = {}) {
  return link(
    entry.retired ? "a.row.retired" : "a.row",
    entryAddress(entry),
    el("span.row-head", el("span.row-title", titleOf(entry)), el("span.badges", stateBadges(entry))),
    excerptOf(entry),
    facts(
      entry.tag && el("span.tag", entry.tag),
      !inTimeline && featureName(entry.feature),
      entry.section,
      entry.author,
      entry.editor && entry.editor !== entry.author && `edited by ${entry.editor}`,
      entry.date,
    ),
  );
}

/** Only what is asked for is made, so that a long list costs no more than a short one. */
function pagedList(things, makeRow, pageSize = PAGE_SIZE) {
  const list = el("div.list");
  const more = el("button.more");
  function addPage() {
    const shown = list.childElementCount;
    const rows = things.slice(shown, shown + pageSize).map((thing) => makeRow(thing));
    list.append(...rows);
    const left = things.length - list.childElementCount;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = !left;
    return rows[0];
  }
  more.addEventListener("click", () => addPage().focus({ preventScroll: true }));
  addPage();
  return el("div", list, more);
}

function commandBox(command) {
  const text = el("code", command);
  const button = withAttributes(el("button", "Copy"), { "aria-label": `Copy ${command}`, "aria-live": "polite" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(text);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  });
  return el("div.command", text, button);
}

/** `pairs` are labels with their values. Those with no value are left out. */
function factTable(pairs) {
  const given = pairs.filter(([, value]) => [value].flat().some(Boolean));
  return el("dl", given.map(([label, value]) => [el("dt", label), el("dd", value)]));
}

function codeWords(words = []) {
  return words.map((word) => el("code", word));
}

function heading(title, lead) {
  return el("div.heading", el("h1", title), lead && el("p", lead));
}

function section(title, ...children) {
  return el("section", el("h2", title), children);
}

function emptyState(title, ...children) {
  return el("div.empty", el("strong", title), children);
}

function notFound(what) {
  const advice = el("p", "It may be personal, removed, or newer than this page.");
  return [heading("Not found"), emptyState(`This page has no such ${what}.`, advice)];
}
