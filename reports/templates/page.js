// Filters and copy buttons. Everything on the page can be read without them.
"use strict";
document.documentElement.classList.add("scripts");

const filters = document.getElementById("filters");
const entries = [...document.querySelectorAll("#findings .entry")];
const unfold = document.getElementById("unfold");

function shownFindings() {
  return entries.filter((entry) => !entry.hidden && entry.matches(".finding"));
}

function applyFilters() {
  const wanted = [...new FormData(filters)].filter(([, value]) => value);
  for (const entry of entries) {
    entry.hidden = !wanted.every(([name, value]) => entry.dataset[name] === value);
  }
  for (const pair of document.querySelectorAll("#findings .pair")) {
    pair.hidden = !pair.querySelector(".entry:not([hidden])");
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${entries.length} shown`;
  document.getElementById("none-shown").hidden = shown > 0;
  labelUnfold();
}

function clearFilters() {
  filters.reset();
  applyFilters();
}

function labelUnfold() {
  const allOpen = shownFindings().every((finding) => finding.open);
  unfold.textContent = allOpen ? "Collapse all" : "Expand all";
}

function toggleAll() {
  const findings = shownFindings();
  const open = findings.some((finding) => !finding.open);
  for (const finding of findings) finding.open = open;
  labelUnfold();
}

// A link must lead somewhere even when its finding is folded or filtered out.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches("#findings .pair, #findings .entry")) return;
  if (target.hidden || target.querySelector(".entry[hidden]")) clearFilters();
  const finding = target.closest(".finding") ?? target.querySelector(".finding");
  if (finding) finding.open = true;
  target.scrollIntoView();
}

async function copy(button) {
  const snippet = button.closest(".snippet");
  const source = snippet.querySelector("pre");
  let said = "Copied";
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Plain HTTP and sandboxed frames have no clipboard API: select the text instead.
    snippet.querySelector("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(source);
    if (!document.execCommand("copy")) said = "Selected";
  }
  const announcement = document.getElementById("announcement");
  button.textContent = announcement.textContent = said;
  setTimeout(() => {
    button.textContent = "Copy";
    announcement.textContent = "";
  }, 1500);
}

if (filters) {
  filters.addEventListener("change", applyFilters);
  document.getElementById("clear").addEventListener("click", clearFilters);
  unfold.addEventListener("click", toggleAll);
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".copy")) copy(target);
    const link = target.closest("a[href^='#']");
    if (link) reveal(link.hash);
  });
  // One relabelling a frame, however many findings toggle at once.
  let pending;
  document.addEventListener(
    "toggle",
    () => {
      cancelAnimationFrame(pending);
      pending = requestAnimationFrame(labelUnfold);
    },
    true,
  );
  addEventListener("hashchange", () => reveal(location.hash));
  applyFilters();
  reveal(location.hash);
}
