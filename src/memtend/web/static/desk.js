// What the pages need beyond htmx: the reviewer's name, confirmations, selection and keys.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const NAME = "memtend-reviewer";
const MEMORY = "memtend-memory";
const TOAST_SECONDS = 8;
let toastTimer;

const setBusy = (busy) => (document.body.ariaBusy = busy);
const isBusy = () => document.body.ariaBusy === "true";
const reviewer = () => one("#reviewer").value.trim();

function setReviewer(name) {
  one("#reviewer").value = name;
  for (const storage of [sessionStorage, localStorage]) storage.setItem(NAME, name);
}

function showSelection() {
  const boxes = all("[data-item] [name=id]");
  const chosen = boxes.filter((box) => box.checked).length;
  for (const button of all("[data-needs-selection]")) button.hidden = !chosen;
  for (const group of all("[data-without-selection]")) group.hidden = chosen > 0;
  if (!one("#select-page")) return;
  one("#select-page").checked = chosen > 0 && chosen === boxes.length;
  one("#select-page").indeterminate = chosen > 0 && chosen < boxes.length;
  one("#selected").textContent = chosen ? `${chosen} selected` : "Select page";
}

// The cycles are those of all memories, so their addresses name none. The sidebar keeps the chosen one through them.
function keepMemory() {
  const sections = one(".side nav");
  if ("memory" in sections.dataset) return sessionStorage.setItem(MEMORY, sections.dataset.memory);
  const memory = sessionStorage.getItem(MEMORY);
  if (memory) for (const link of sections.children) link.search = new URLSearchParams({ memory });
}

function prepare() {
  sessionStorage.removeItem("htmx-current-path-for-history"); // it may hold a search, or the name of an erased memory
  keepMemory();
  // A name typed in this tab outranks --by, which outranks one from an earlier day.
  one("#reviewer").value = sessionStorage.getItem(NAME) ?? (reviewer() || (localStorage.getItem(NAME) ?? ""));
  showSelection();
}

const identity = (item) => item.dataset.item || one("[name=id]", item)?.value || item.textContent;

// Draws the page again after a write. The focus goes to the first item after those that the reviewer has passed.
async function refresh(url) {
  const place = all("[data-item]").indexOf(document.activeElement.closest("[data-item]"));
  const passed = all("[data-item]").slice(0, Math.max(place, 0)).map(identity);
  const chosen = all("[data-item] :checked").map((box) => box.value);
  if (url) history.replaceState(null, "", url);
  setBusy(true);
  try {
    await htmx.ajax("GET", location.pathname + location.search, { target: "#page", select: "#page", swap: "outerHTML" });
  } finally {
    setBusy(false);
  }
  for (const box of all("[data-item] [name=id]")) box.checked = chosen.includes(box.value);
  prepare();
  const items = all("[data-item]");
  const next = items.findLastIndex((item) => passed.includes(identity(item))) + 1;
  if (place >= 0) items[Math.min(next, items.length - 1)]?.focus();
}

function showToast() {
  const toast = one("#toast");
  toast.hidePopover(); // shown anew, it lies above an open dialog
  toast.showPopover();
  clearTimeout(toastTimer);
  if (!one(".problem", toast)) toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_SECONDS * 1000);
}

function ask(source, proceed) {
  const dialog = one("#ask");
  const { confirm, verb } = source.dataset;
  const field = one("input", dialog);
  one("p", dialog).textContent = confirm ?? "Decisions go into the journal under your name.";
  one("[value=yes]", dialog).textContent = verb ?? "Continue";
  field.closest("label").hidden = field.disabled = Boolean(reviewer());
  one("form", dialog).onsubmit = () => {
    if (!field.disabled) setReviewer(field.value.trim());
    proceed();
  };
  dialog.showModal();
}

function press(action) {
  const item = document.activeElement.closest("[data-item]");
  const forSelection = one(`[data-needs-selection][data-key="${action}"]:not([hidden])`);
  (forSelection ?? (item && one(`[data-key="${action}"]`, item)))?.click();
}

function move(step) {
  const items = all("[data-item]");
  const next = items.indexOf(document.activeElement.closest("[data-item]")) + step;
  items[Math.max(0, Math.min(next, items.length - 1))]?.focus();
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => document.activeElement.closest("[data-item]")?.querySelector("[name=id]")?.click(),
  a: () => press("a"),
  r: () => press("r"),
  A: () => one('[data-key="A"]')?.click(),
  R: () => one('[data-key="R"]')?.click(),
  u: () => one('#toast [data-key="u"]')?.click(),
  n: () => one("a[rel=next]")?.click(),
  p: () => one("a[rel=prev]")?.click(),
  "/": () => one("input[type=search]")?.focus(),
  "?": () => one("#keys").showModal(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing || one("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down, or pressed before the list is redrawn, must not decide on a change nobody read.
  if (!KEYS[event.key] || isBusy() || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  KEYS[event.key]();
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-page") for (const box of all("[data-item] [name=id]")) box.checked = target.checked;
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  showSelection();
});

document.addEventListener("input", ({ target }) => {
  const bare = (text) => text.replace(/\s/g, "");
  if (target.id === "reviewer") setReviewer(target.value);
  if (target.dataset.mustBe) one("button", target.form).disabled = bare(target.value) !== bare(target.dataset.mustBe);
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) one(opener.dataset.opens).showModal();
  if (target.closest("dialog [data-closes]")) target.closest("dialog").close();
  if (target.closest("#toast [data-closes]")) one("#toast").replaceChildren();
});

document.addEventListener("htmx:confirm", (event) => {
  const { elt, verb, issueRequest, triggeringEvent } = event.detail;
  const needsName = !reviewer() && !("unsigned" in elt.dataset);
  // The second half of a double click would land on the change that has moved up.
  if (verb === "post" && (isBusy() || triggeringEvent?.detail > 1)) return event.preventDefault();
  if (verb !== "post" || !(needsName || elt.dataset.confirm)) return;
  event.preventDefault();
  ask(elt, () => issueRequest(true));
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "post") return;
  setBusy(true);
  detail.headers["X-Page-Key"] = one("meta[name=page-key]").content;
  detail.parameters.by = reviewer();
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.verb === "post" && !detail.xhr.getResponseHeader("HX-Trigger")) setBusy(false);
});

document.addEventListener("htmx:sendError", () => {
  one("#toast").replaceChildren(one("#offline").content.cloneNode(true));
  showToast();
});

document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "toast" && showToast());
document.addEventListener("refresh", ({ detail }) => refresh(detail.url));
document.addEventListener("DOMContentLoaded", prepare);
