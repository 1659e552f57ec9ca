// Keys, beside those that links, menus and buttons have anyway.

const main = document.querySelector("main");
const searchBox = document.getElementById("search");

function moveFocus(step) {
  const rows = [...main.querySelectorAll(".row, summary, .more")].filter((row) => row.offsetParent);
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  rows[place + step]?.focus();
}

function focusSearch() {
  searchBox.focus();
  searchBox.select();
}

function actionFor({ key, target }) {
  if (target === searchBox) {
    if (key === "ArrowDown" || key === "Enter") return () => moveFocus(1);
    if (key === "Escape" && !searchBox.value) return () => main.focus({ preventScroll: true });
    return null;
  }
  if (target.matches("select")) return null;
  const isInList = target.matches(".row, summary, .more");
  if (key === "/") return focusSearch;
  if (key === "j" || (isInList && key === "ArrowDown")) return () => moveFocus(1);
  if (key === "k" || (isInList && key === "ArrowUp")) return () => moveFocus(-1);
  return null;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
document.getElementById("skip").addEventListener("click", () => main.focus());
