// Pages fetch themselves anew through htmx. This keeps that from getting in the reader's way.
"use strict";

function isInUse(part) {
  const focused = document.activeElement;
  const selection = getSelection();
  // htmx gives the focus back to what has an id, but a tick may be newer than the page that is arriving.
  const holdsFocus = part.contains(focused) && focused.matches("input, :focus-visible:not([id])");
  return holdsFocus || (!selection.isCollapsed && part.contains(selection.anchorNode));
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.id === "poll" && isInUse(detail.target)) {
    detail.shouldSwap = false;
  }
});

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.detail.elt.id === "poll" && document.hidden) {
    event.preventDefault();
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("lost").hidden = detail.xhr.status > 0 && detail.xhr.status < 500;
});
