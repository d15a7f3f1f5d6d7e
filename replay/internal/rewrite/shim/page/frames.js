// A menu in a frameset loads pages into a sibling frame, which a sandboxed frame may not do. So it
// sends a message to the sibling's parent, which does it instead.

function windowsUnder(view) {
  return [view, ...Array.from({ length: view.length }, (_, i) => windowsUnder(view[i])).flat()];
}

// Asks a frame's parent to load an address into it. The frame is given as its window or its
// location. The top window, which WebKit guards against its frames, is asked to load it itself.
function askToNavigate(frame, address) {
  const view = windowsUnder(top).find((other) => other === frame || other.location === frame);
  const index = Array.from({ length: view.parent.length }, (_, i) => view.parent[i]).indexOf(view);
  view.parent.postMessage({ revenant: "navigate", index, address: toAbsoluteReplay(address) }, "*");
}

// The top window is its own parent, and is not among that parent's frames.
const windowAt = (index) => (index === -1 && self === top ? self : self[index]);

function patchFrameTargets() {
  const answerTimeout = 1000; // ms; if no parent has answered by then, the link opens a new window
  let opening;

  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href], area[href]");
    const name = link && (link.target || document.querySelector("base[target]")?.target);
    if (self === top || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!name || /^_(self|top|blank)$/i.test(name) || name === self.name || !isWeb(link)) return;
    event.preventDefault();
    if (/^_parent$/i.test(name)) {
      at(parent).location = link.href;
      return;
    }
    for (const view of windowsUnder(top)) view.postMessage({ revenant: "navigate", name, address: toAbsoluteReplay(link.href) }, "*");
    opening = setTimeout(() => open(link.href, name), answerTimeout);
  });

  addEventListener("message", (event) => {
    const { revenant: kind, name, index, address } = event.data ?? {};
    if (kind !== "navigate" && kind !== "navigated") return;
    event.stopImmediatePropagation();
    if (kind === "navigated") return clearTimeout(opening);
    const frames = [...document.querySelectorAll("frame, iframe")];
    const view = name ? frames.find((frame) => frame.name === name)?.contentWindow : windowAt(Number(index));
    if (!view || event.source?.top !== top || !isWeb(parseURL(address))) return;
    event.source.postMessage({ revenant: "navigated" }, "*");
    view.location.href = toReplay(address);
  }, true);
}
