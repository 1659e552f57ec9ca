// Light or dark. The page follows the system until the reader chooses.

const THEME_KEY = "recall-theme";
const rootStyle = document.documentElement.style;

function switchTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  rootStyle.colorScheme = (rootStyle.colorScheme || systemTheme) === "dark" ? "light" : "dark";
  try {
    localStorage.setItem(THEME_KEY, rootStyle.colorScheme);
  } catch {
    // Where storage is forbidden, the choice lasts until the page is closed.
  }
}

try {
  rootStyle.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
} catch {
  // As above.
}
document.getElementById("theme").addEventListener("click", switchTheme);
