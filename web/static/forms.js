// The search that Ctrl+K opens, and the way back into a form that could not be taken.
"use strict";

const finder = document.getElementById("finder");

function openFinder(event) {
  if (finder && !finder.open) {
    event.preventDefault();
    finder.showModal();
    const form = finder.querySelector("form");
    form.elements.q.select();
    htmx.trigger(form, "input");
  }
}

// The arrow keys go from the search field through its results.
function stepThroughResults(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const search = event.target.closest("#finder, main:has(#found)");
  if (step && search) {
    const stops = [...search.querySelectorAll("input[type=search], .results a")];
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }
}

document.getElementById("find")?.addEventListener("click", openFinder);

finder?.addEventListener("click", ({ target }) => target === finder && finder.close());

document.addEventListener("keydown", (event) => {
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    openFinder(event);
  }
  stepThroughResults(event);
});

// The server has kept no secret, and what a page sends unseen stays as the page has it now.
const typed = JSON.parse(document.getElementById("typed")?.textContent ?? "{}");
for (const field of document.querySelectorAll("main form[method=post] :is(input, select, textarea)")) {
  const texts = typed[field.name];
  if (!texts || field.type === "hidden" || field.type === "file") {
    continue;
  }
  if (field.type === "checkbox") {
    field.checked = texts.includes(field.value);
  } else {
    field.value = texts[0];
  }
  if (texts[0] !== "") {
    field.closest("details")?.setAttribute("open", "");
  }
}
