// What needs a person, from `recall audit`.

const FINDINGS_AT_FIRST = 10; // of each kind

function withCodeSpans(text) {
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? el("code", part) : part));
}

function quotedNote(key) {
  const note = entriesByKey.get(key);
  return el("div.quoted", el("div.row-title", entryLink(key), el("small", note.id)), excerptOf(note));
}

function findingRow(finding) {
  const row = el(
    "div.row.finding",
    el("p", finding.feature && [featureLink(finding.feature), ": "], withCodeSpans(finding.text)),
    finding.notes.map(quotedNote),
    el("div.commands", finding.commands.map(commandBox)),
  );
  return withAttributes(row, { tabindex: -1 });
}

function findingsView({ feature }) {
  const findings = feature ? (findingsByFeature.get(feature) ?? []) : data.findings;
  const title = heading(
    feature ? `To review in ${featureName(feature)}` : "To review",
    "What needs a person, most useful first. Run a command in the project's folder.",
  );
  if (!findings.length) return [title, emptyState("Nothing needs you.")];
  const kinds = [...groupedBy(findings, (finding) => finding.kind)];
  const sections = kinds.map(([kind, ofKind]) =>
    section([capitalized(kind), badge(ofKind.length.toLocaleString("en"))], pagedList(ofKind, findingRow, FINDINGS_AT_FIRST)),
  );
  return [title, sections];
}
