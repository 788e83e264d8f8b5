// What the views are made of. Text only ever becomes a text node, so markup in a name is shown and never run.

export function element(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("--")) made.style.setProperty(key, value);
    else made.setAttribute(key, value);
  }
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

export const number = (value) => numbers.format(value);
export const small = (...text) => element("small", null, text);
export const state = (word) => element(`span.state.${word.toLowerCase()}`, null, word.toUpperCase());
export const size = (amount) => `${memory(amount.memory)}, ${number(amount.vcores)} vcores`;

export function memory(mebibytes) {
  const step = mebibytes >= 2 ** 20 ? 2 : mebibytes >= 2 ** 10 || !mebibytes ? 1 : 0;
  return `${number(mebibytes / 1024 ** step)} ${["MiB", "GiB", "TiB"][step]}`;
}

export function link(path, query, text, attributes) {
  const search = new URLSearchParams(query).toString();
  return element("a", { href: `#${path}${search && "?"}${search}`, ...attributes }, text);
}

export function facts(named) {
  const fact = ([name, value]) => element("div", null, element("dt", null, name), element("dd", null, value));
  return element("dl.facts", null, Object.entries(named).map(fact));
}

// `layers` are percentages by class, and are drawn in their order.
export function bar(description, layers) {
  const layer = ([kind, percent]) => element(`span.${kind}`, { "--percent": Math.min(percent || 0, 100) });
  return element("div.bar", { role: "img", "aria-label": description }, Object.entries(layers).map(layer));
}

// A column is [heading, what a row shows there, its class]. `groupOf` heads each run of rows.
export function table(name, columns, rows, groupOf = () => "") {
  const cell = (tag, kind, content) => element(kind ? `${tag}.${kind}` : tag, null, content);
  const body = rows.map((row, place) => [
    groupOf(row) !== (place ? groupOf(rows[place - 1]) : "") &&
      element("tr", null, element("th", { colspan: columns.length, scope: "rowgroup" }, groupOf(row))),
    element("tr", null, columns.map(([, show, kind]) => cell("td", kind, show(row)))),
  ]);
  const head = element("tr", null, columns.map(([heading, , kind]) => cell("th", kind, heading)));
  const whole = element("table", { "aria-label": name }, element("thead", null, head), element("tbody", null, body));
  return element("div.scroller", null, whole);
}

export function pager({ path, query }, { total, page, pages }, noun) {
  const turn = (to, text) => link(path, { ...query, page: to }, text, { "data-key": text });
  return element(
    "nav.pager",
    { "aria-label": "Pages" },
    element("span", null, `${number(total)} ${noun}${total === 1 ? "" : "s"}`),
    pages > 1 && element("span", null, `Page ${page} of ${number(pages)}`),
    page > 1 && turn(page - 1, "Previous"),
    page < pages && turn(page + 1, "Next"),
  );
}
