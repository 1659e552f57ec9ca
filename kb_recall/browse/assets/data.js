// What contents.py wrote, and the ways into it. An entry is a note or a README item.

const data = JSON.parse(document.getElementById("contents").textContent);

function groupedBy(things, keyOf) {
  const groups = new Map();
  for (const thing of things) {
    const key = keyOf(thing);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(thing);
  }
  return groups;
}

const entriesByKey = new Map(data.entries.map((entry) => [entry.key, entry]));
const featuresBySlug = new Map(data.features.map((feature) => [feature.slug, feature]));
const foldedInto = new Map(data.folds);
const entriesByFeature = groupedBy(data.entries, (entry) => entry.feature);
const findingsByFeature = groupedBy(data.findings, (finding) => finding.feature);
const childrenByParent = groupedBy(data.features, (feature) => feature.parent);

const isNote = (entry) => !entry.section;
const isCurrent = (entry) => !entry.retired;
const isStale = (entry) => isCurrent(entry) && Boolean(entry.stale);

// A promoted note stands for its README item, so that it is listed and counted once.
const listedEntries = data.entries.filter((entry) => !entry.promotedFrom && !entry.isHeading);

const STANDING_KBS = new Map([
  ["_project", { name: "Whole project", summary: "What the team knows on every branch" }],
  ["_personal", { name: "Personal", summary: "Your own notes on this project" }],
  ["_global", { name: "Personal, every project", summary: "Your own notes, wherever you work" }],
]);

function featureName(slug) {
  return STANDING_KBS.get(slug)?.name ?? featuresBySlug.get(slug)?.name ?? slug;
}

function featureSummary(feature) {
  return STANDING_KBS.get(feature.slug)?.summary ?? feature.summary;
}

/** The features that this one was cut from, nearest first. READMEs are edited by hand, so parents may form a circle. */
function ancestorsOf(feature) {
  const ancestors = [];
  let parent = featuresBySlug.get(feature.parent);
  while (parent && parent !== feature && !ancestors.includes(parent)) {
    ancestors.push(parent);
    parent = featuresBySlug.get(parent.parent);
  }
  return ancestors;
}
