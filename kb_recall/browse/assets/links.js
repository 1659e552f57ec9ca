// Addresses, such as #/note?id=c4bc37a1. All that a view shows follows from its address.

function address(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");
  return query ? `#/${view}?${query}` : `#/${view}`;
}

function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

const entryAddress = (entry) => address("note", { id: entry.key });
const featureAddress = (slug) => address("feature", { slug });
