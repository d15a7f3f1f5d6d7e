// A sandboxed frame may not navigate its sibling, which is what a menu in a frameset is for. It
// asks the sibling's parent to.

function windowsUnder(view) {
  return [view, ...Array.from({ length: view.length }, (_, i) => windowsUnder(view[i])).flat()];
}

// The frame is given by its window or its location.
function askToNavigate(frame, address) {
  const view = windowsUnder(top).find((other) => other === frame || other.location === frame);
  const index = Array.from({ length: view.parent.length }, (_, i) => view.parent[i]).indexOf(view);
  view.parent.postMessage({ revenant: "navigate", index, address: toAbsoluteReplay(address) }, "*");
}

function patchFrameTargets() {
  const patience = 1000; // ms, after which no frame has that name
  let opening;

  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href], area[href]");
    const name = link && (link.target || document.querySelector("base[target]")?.target);
    if (self === top || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!name || /^_(self|top|blank)$/i.test(name) || name === self.name || !isWeb(link)) return;
    event.preventDefault();
    if (/^_parent$/i.test(name)) return at(parent).location = link.href;
    for (const view of windowsUnder(top)) view.postMessage({ revenant: "navigate", name, address: link.href }, "*");
    opening = setTimeout(() => open(link.href, name), patience);
  });

  addEventListener("message", (event) => {
    const { revenant: kind, name, index, address } = event.data ?? {};
    if (kind !== "navigate" && kind !== "navigated") return;
    event.stopImmediatePropagation();
    if (kind === "navigated") return clearTimeout(opening);
    const view = name ? [...document.querySelectorAll("frame, iframe")].find((frame) => frame.name === name)?.contentWindow : self[Number(index)];
    if (!view || event.source?.top !== top || !isWeb(parseURL(address))) return;
    event.source.postMessage({ revenant: "navigated" }, "*");
    view.location.href = toReplay(address);
  }, true);
}
