// Making elements. Text goes in as text, except through `rendered`.

/** `name` is a tag with any classes, as in "a.row". Children that are empty are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function link(name, href, ...children) {
  return withAttributes(el(name, children), { href });
}

/** Only for the fields that end in `Html`, which markup.py has made safe. */
function rendered(name, html = "") {
  const element = el(name);
  element.innerHTML = html;
  return element;
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };

function textOf(html = "") {
  return html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|quot|amp);/g, (entity) => ENTITIES[entity]);
}

function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
