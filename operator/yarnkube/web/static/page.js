// Follows the address, asks the server, and keeps the view up to date.

import { element } from "./parts.js";
import * as views from "./views.js";

const REFRESH_MILLISECONDS = 2000;
const TYPING_MILLISECONDS = 200;
const ROUTES = [
  { pattern: /^applications$/, view: views.applications, search: "name, ID, user, namespace, queue or reason" },
  { pattern: /^applications\/\w+$/, view: views.application, search: "its containers by pod or node" },
  { pattern: /^nodes$/, view: views.nodes, search: "name, rack, label or state" },
];

const part = (id) => document.getElementById(id);
let request, timer, shown;

function currentPlace() {
  const [path, search] = location.hash.slice(1).split("?");
  const route = ROUTES.find(({ pattern }) => pattern.test(path));
  const query = Object.fromEntries(new URLSearchParams(search));
  return route ? { ...route, path, query } : { view: views.queues, path: "queues", query: {} };
}

function navigate() {
  // A fragment never reaches a server or its log.
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.token = token;
    history.replaceState(null, "", "#queues");
  }
  const { path, query, search } = currentPlace();
  for (const tab of document.querySelectorAll("header nav a")) {
    tab.ariaCurrent = path.startsWith(tab.hash.slice(1)) ? "page" : null;
    if (tab.ariaCurrent) document.title = `${tab.textContent} · yarnkube`;
  }
  part("search").placeholder = `Search ${search}`;
  part("search").value = query.search ?? "";
  part("state").value = query.state ?? "";
  part("state").hidden = path !== "applications";
  refresh();
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const { signal } = (request = new AbortController());
  const place = currentPlace();
  const address = `page/${place.path}?${new URLSearchParams(place.query)}`;
  try {
    const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
    const response = await fetch(address, { headers, signal });
    const text = await response.text();
    part("trouble").textContent = "";
    if (response.status === 401) return askForToken();
    if (response.status >= 500) throw new Error(response.statusText);
    if (shown !== address + text) draw(place, JSON.parse(text));
    shown = address + text;
  } catch (error) {
    if (signal.aborted) return;
    part("trouble").textContent = `Out of date, and trying again: ${error.message}`;
  }
  timer = setTimeout(refreshIfWatched, REFRESH_MILLISECONDS);
}

function refreshIfWatched() {
  const isSelecting = !getSelection().isCollapsed && part("view").contains(getSelection().anchorNode);
  if (part("live").checked && !document.hidden && !isSelecting) refresh();
  else timer = setTimeout(refreshIfWatched, REFRESH_MILLISECONDS);
}

// The link that had the focus keeps it, and each table its scroll.
function draw(place, answer) {
  const view = part("view");
  const keyOf = (link) => `${link.closest("table")?.ariaLabel} ${link.dataset.key ?? link.hash}`;
  const focused = view.contains(document.activeElement) && keyOf(document.activeElement);
  const scrolls = [...view.querySelectorAll(".scroller")].map((each) => each.scrollLeft);
  const failure = answer.RemoteException;
  view.replaceChildren(failure ? element("p.notice", null, failure.message) : element("div", null, place.view(answer, place)));
  view.querySelectorAll(".scroller").forEach((each, index) => (each.scrollLeft = scrolls[index] ?? 0));
  [...view.querySelectorAll("a")].find((link) => keyOf(link) === focused)?.focus({ preventScroll: true });
  part("sign-in").hidden = true;
  part("filters").hidden = !place.search;
}

function askForToken() {
  part("refused").hidden = !sessionStorage.token;
  sessionStorage.removeItem("token");
  shown = undefined;
  part("view").replaceChildren();
  part("filters").hidden = true;
  part("sign-in").hidden = false;
  part("token").focus();
}

part("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.token = part("token").value.trim();
  part("token").value = "";
  refresh();
});

part("filters").addEventListener("submit", (event) => event.preventDefault());
part("filters").addEventListener("input", () => {
  const given = ["search", "state"].map((id) => [id, part(id).value]).filter(([, value]) => value);
  history.replaceState(null, "", `#${currentPlace().path}?${new URLSearchParams(given)}`);
  request?.abort();
  clearTimeout(timer);
  timer = setTimeout(refresh, TYPING_MILLISECONDS);
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select") && !part("filters").hidden) {
    event.preventDefault();
    part("search").focus();
  }
});
addEventListener("hashchange", navigate);
navigate();
