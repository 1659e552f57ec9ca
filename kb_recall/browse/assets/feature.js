// One feature: its lineage, its README and its timeline.

function readmeItem(item) {
  const text = rendered("div.prose", item.bodyHtml);
  if (item.isHeading) return text;
  const details = link("a.details", address("note", { id: item.promotedFrom ?? item.key }), "Details");
  return el("div.item", text, item.retired && badge(item.retired), isStale(item) && badge("stale", "warn"), details);
}

function readmeCard(items) {
  if (!items.length) return emptyState("The README has nothing in it yet.");
  const sections = [...groupedBy(items, (item) => item.section)];
  return el("div.card.readme", sections.map(([name, inSection]) => [el("h3", name), inSection.map(readmeItem)]));
}

function timeline(notes) {
  if (!notes.length) return emptyState("No notes have been saved here.");
  return el("div.timeline", pagedList(notes, (note) => entryRow(note, { inTimeline: true })));
}

function foldedFeatureView(slug) {
  return [heading(slug), el("p.notice", "This feature was moved into ", featureLink(foldedInto.get(slug)), ".")];
}

function featureView({ slug }) {
  if (foldedInto.has(slug)) return foldedFeatureView(slug);
  const feature = featuresBySlug.get(slug);
  if (!feature) return notFound("feature");
  const entries = entriesByFeature.get(slug) ?? [];
  const findings = findingsByFeature.get(slug) ?? [];
  const toReview = link("a", address("review", { feature: slug }), counted(findings.length, "finding"));
  const about = factTable([
    ["State", [statusBadge(feature)]],
    ["Last active", feature.lastActive],
    ["Branches", codeWords(feature.branches)],
    ["Tickets", codeWords(feature.tickets)],
    ["Cut from", ancestorsOf(feature).map((each, place) => [place && "←", featureLink(each.slug)]).flat()],
    ["Led to", (childrenByParent.get(slug) ?? []).map((child) => featureLink(child.slug))],
    ["To review", findings.length && toReview],
    ["Notes", link("a", address("notes", { feature: slug }), "Search and filter them")],
  ]);
  const items = entries.filter((entry) => !isNote(entry));
  const curated = el("div", section("About", el("div.card", about)), section("README", readmeCard(items)));
  const saved = el("div", section("Timeline", timeline(entries.filter(isNote))));
  return [heading(featureName(slug), featureSummary(feature)), el("div.columns", curated, saved)];
}
