// The first view: the totals, the features and the recent activity.

const LATEST_NOTES = 4;

function featureRow(feature) {
  const entries = (entriesByFeature.get(feature.slug) ?? []).filter(isCurrent);
  const notes = entries.filter(isNote);
  const items = entries.length - notes.length;
  const stale = entries.filter((entry) => isStale(entry) && !entry.promotedFrom).length;
  const summary = featureSummary(feature);
  return link(
    "a.row",
    featureAddress(feature.slug),
    el(
      "span.row-head",
      el("span.row-title", featureName(feature.slug)),
      el("span.badges", stale && badge(`${stale} stale`, "warn"), statusBadge(feature)),
    ),
    summary && el("span.excerpt", summary),
    facts(
      notes.length && counted(notes.length, "note"),
      items && counted(items, "README item"),
      feature.parent && `cut from ${featureName(feature.parent)}`,
      feature.lastActive && `last active ${feature.lastActive}`,
    ),
  );
}

function total(count, label, href, tone = "plain") {
  return link(`a.total.${count ? tone : "plain"}`, href, el("strong", count.toLocaleString("en")), el("span", label));
}

function firstSteps() {
  return emptyState(
    data.isPersonal ? "Nothing has been saved yet." : "The team has no notes yet.",
    el("p", "Ask your agent to remember something, or save a note yourself. Then run ", el("code", "recall browse"), " again."),
    commandBox("recall save '[gotcha] What the next person should know'"),
  );
}

function overviewView() {
  const title = heading(data.project, "What the coding agents on this project know.");
  if (!data.entries.length && data.features.every((feature) => feature.isStanding)) return [title, firstSteps()];
  const current = listedEntries.filter(isCurrent);
  const standing = data.features.filter((feature) => feature.isStanding);
  const features = data.features.filter((feature) => !feature.isStanding);
  const latest = current.filter(isNote).slice(0, LATEST_NOTES);
  const guards = current.filter((entry) => entry.guard).length;
  const totals = el(
    "div.totals",
    total(current.length, "notes and README items", address("notes")),
    total(guards, guards === 1 ? "guard" : "guards", address("notes", { state: "guard" })),
    total(current.filter(isStale).length, "gone stale", address("notes", { state: "stale" }), "warn"),
    total(data.findings.length, "to review", address("review"), "warn"),
  );
  const kbs = el(
    "div",
    standing.length && section("On every branch", pagedList(standing, featureRow)),
    features.length && section("Features", pagedList(features, featureRow)),
  );
  const recent = el(
    "div",
    section(`The last ${data.days.length} days`, activityChart()),
    latest.length && section("Latest notes", pagedList(latest, entryRow)),
  );
  return [title, totals, el("div.columns", kbs, recent)];
}
