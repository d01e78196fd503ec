// Pages fetch themselves anew through htmx. This keeps that from getting in the reader's way.
"use strict";

// A page that was asked for before the server had the latest tick would take that tick back.
let ticksSaved = true;
let pollIsSound = true;

function isInUse(part) {
  const focused = document.activeElement;
  const selection = getSelection();
  // htmx gives the focus back only to what has an id.
  const holdsFocus = part.contains(focused) && focused.matches(":focus-visible:not([id])");
  return holdsFocus || (!selection.isCollapsed && part.contains(selection.anchorNode));
}

document.addEventListener("change", ({ target }) => {
  if (target.closest("#rows")) {
    ticksSaved = pollIsSound = false;
  }
});

// Until the rows for a new search have come, those on the page must not be taken for them.
document.addEventListener("input", ({ target }) => {
  if (target.closest("#search")) {
    document.getElementById("rows").inert = true;
  }
});

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.detail.elt.id === "poll") {
    pollIsSound = ticksSaved;
    if (document.hidden) {
      event.preventDefault();
    }
  }
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.id === "poll" && (!pollIsSound || isInUse(detail.target))) {
    detail.shouldSwap = false;
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  ticksSaved ||= detail.elt.id === "rows";
  document.getElementById("lost").hidden = detail.xhr.status > 0 && detail.xhr.status < 500;
});
