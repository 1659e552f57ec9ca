// One note or README item.

const RETIREMENTS = {
  replaced: "This note was replaced, and agents no longer get it.",
  forgotten: "This note was retired, and agents no longer get it.",
  abandoned: "Its feature was abandoned, so agents no longer get it.",
};

function notices(entry) {
  return [
    entry.retired &&
      el("p.notice", RETIREMENTS[entry.retired], entry.replacedBy && [" See ", entryLink(entry.replacedBy)]),
    isStale(entry) && el("p.notice.warn", "It may be out of date: ", entry.stale, "."),
  ];
}

function noteFacts(entry) {
  const triggers = entry.triggers ?? {};
  return factTable([
    ["Feature", featureLink(entry.feature)],
    ["Section", entry.section],
    ["Author", entry.author && link("a", address("notes", { author: entry.author }), entry.author)],
    ["Editor", entry.editor],
    ["Saved", entry.date],
    ["Tag", entry.tag && link("a", address("notes", { tag: entry.tag }), entry.tag)],
    ["State", [!entry.retired && badge("current", "good"), ...stateBadges(entry)]],
    ["Files", codeWords(triggers.files)],
    ["Commands", codeWords(triggers.commands)],
    ["Keywords", codeWords(triggers.keywords)],
    ["Source", entry.source],
    ["Id", entry.id && el("code", entry.id)],
  ]);
}

function relatedNotes(entry) {
  const pairs = (entry.relations ?? []).map(([relation, key]) => [capitalized(relation), entryLink(key)]);
  if (entry.promotedFrom) pairs.push(["Promoted from", entryLink(entry.promotedFrom)]);
  return pairs.length && section("Related notes", el("div.card", factTable(pairs)));
}

function corrections(note) {
  // An id is hex, so it needs no quoting.
  const commands = factTable([
    ["Reword", commandBox(`recall edit ${note.id}`)],
    ["Retire", commandBox(`recall forget ${note.id}`)],
  ]);
  return section("Correct it", el("div.card.corrections", commands));
}

function noteView({ id }) {
  const entry = entriesByKey.get(id);
  if (!entry) return notFound("note");
  const item = entriesByKey.get(entry.promotedTo);
  const findings = data.findings.filter((finding) => finding.notes.includes(entry.key));
  const text = el(
    "div",
    entry.bodyHtml && section("Text", rendered("div.card.prose", entry.bodyHtml)),
    item && section(["In the README of ", featureLink(item.feature)], rendered("div.card.prose", item.bodyHtml)),
    relatedNotes(entry),
    findings.length && section("To review", pagedList(findings, findingRow)),
    isNote(entry) && isCurrent(entry) && corrections(entry),
  );
  return [
    heading(titleOf(entry)),
    notices(entry),
    el("div.columns", text, el("div", section("About", el("div.card", noteFacts(entry))))),
  ];
}
