// The code's folders, with the current notes on each.

const OPEN_UP_TO = 12; // a top folder with more in it starts closed

function newPlace(path) {
  return { path, children: new Map(), entries: new Set(), stale: new Set(), files: 0 };
}

/** The places from the root down to this path. Those that are missing are made. */
function placesDownTo(root, path) {
  const places = [root];
  for (const name of path.split("/").filter(Boolean)) {
    const parent = places.at(-1);
    if (!parent.children.has(name)) parent.children.set(name, newPlace(parent.path ? `${parent.path}/${name}` : name));
    places.push(parent.children.get(name));
  }
  return places;
}

function codeTree() {
  const root = newPlace("");
  for (const [folder, files] of Object.entries(data.folders)) {
    for (const place of placesDownTo(root, folder)) place.files += files;
  }
  for (const entry of listedEntries.filter(isCurrent)) {
    for (const path of entry.paths ?? []) placesDownTo(root, path).forEach((place) => place.entries.add(entry));
    for (const path of entry.stalePaths ?? []) placesDownTo(root, path).forEach((place) => place.stale.add(entry));
  }
  return root;
}

function meter(place, most) {
  const current = el("i");
  const stale = el("i.stale");
  current.style.width = `${(100 * (place.entries.size - place.stale.size)) / most}%`;
  stale.style.width = `${(100 * place.stale.size) / most}%`;
  return el("span.meter", current, stale);
}

function placeCells(name, place, most) {
  const { path, entries, stale, files } = place;
  const isFolder = files || place.children.size;
  const staleLink = link("a.badge.warn", address("notes", { path, state: "stale" }), `${stale.size} stale`);
  const notesLink = link("a", address("notes", { path }), counted(entries.size, "note"));
  return [
    el("span.place-name", isFolder ? `${name}/` : name, files && el("small", counted(files, "file"))),
    stale.size && staleLink,
    el("span.place-count", entries.size ? notesLink : "no notes"),
    meter(place, most),
  ];
}

function placeRow(name, place, most, isOpen) {
  if (!place.children.size) return el("div.place.leaf", placeCells(name, place, most));
  const folder = el("details", el("summary.place", placeCells(name, place, most)));
  const fill = () => {
    if (folder.open && folder.childElementCount === 1) folder.append(placeList(place, most));
  };
  folder.addEventListener("toggle", fill);
  folder.open = isOpen;
  fill();
  return folder;
}

/** Those with the most notes come first. */
function placeList(parent, most) {
  const children = [...parent.children].sort(
    ([name, place], [otherName, other]) => other.entries.size - place.entries.size || name.localeCompare(otherName),
  );
  const startsOpen = (place) => !parent.path && place.entries.size > 0 && place.children.size <= OPEN_UP_TO;
  return pagedList(children, ([name, place]) => placeRow(name, place, most, startsOpen(place)));
}

function codeView() {
  const title = heading("Code", "The notes that are tied to each file or name it. A note is stale once its code has changed.");
  const root = codeTree();
  if (!root.children.size) {
    return [title, emptyState("No note is tied to code yet.", el("p", "Add --file PATH when you save one."))];
  }
  const most = [...root.children.values()].reduce((most, place) => Math.max(most, place.entries.size), 1);
  return [title, el("div.tree", placeList(root, most))];
}
