// Keeps the banner off the end of a page. What scrolls gets room to scroll past the banner, and the
// banner stands above what is fixed to the foot of the window. No element of the page moves.

const controls = "a[href], button, input, select, textarea, img[usemap]";
const tallestFooter = 0.3; // of the window's height

let room;

// Lets this page, or its frames, scroll clear of the given height at the foot of its window.
function makeRoom(height) {
  for (const frame of document.querySelectorAll("frame")) {
    const covered = height - (innerHeight - frame.getBoundingClientRect().bottom);
    frame.contentWindow?.postMessage({ revenant: "room", height: covered > 0 && !isFooterFrame(frame) ? covered : 0 }, "*");
  }
  const scroller = document.scrollingElement;
  if (!scroller || document.body?.localName !== "body") return;

  const { scrollTop } = scroller;
  room?.remove();
  const end = scroller.scrollHeight;
  const scrolls = end > scroller.clientHeight + 1;
  if (height > 0 && (scrolls || controlsBelow(innerHeight - height).length > 0)) {
    const filler = element("div");
    Object.assign(filler.style, { position: "absolute", top: `${end}px`, width: "1px", height: `${height}px` });
    room = widget("revenant-room", filler);
    document.documentElement.append(room);
  }
  if (scroller.scrollTop !== scrollTop) scroller.scrollTo({ top: scrollTop, behavior: "instant" });
}

// Calls action now, and whenever the page's size may have changed.
function watchSize(action) {
  const observer = new ResizeObserver(() => requestAnimationFrame(action));
  for (const node of [document.documentElement, document.body]) {
    if (node) observer.observe(node);
  }
  for (const type of ["load", "resize"]) addEventListener(type, action);
  action();
}

// Makes in a frame the room that its frameset asks for.
function receiveRoom() {
  let height;
  const fit = () => makeRoom(height);
  addEventListener("message", (event) => {
    if (event.data?.revenant !== "room") return;
    event.stopImmediatePropagation();
    const isFirst = height === undefined;
    height = Number(event.data.height);
    whenParsed(isFirst ? () => watchSize(fit) : fit);
  }, true);
}

// Returns the links and controls that are in the window, and reach below a line across it.
function controlsBelow(line) {
  return [...document.querySelectorAll(controls)].filter((control) => {
    const { top, bottom, width } = control.getBoundingClientRect();
    return width > 0 && bottom > line && top < innerHeight;
  });
}

const isLow = (node) => node.getBoundingClientRect().top > innerHeight * (1 - tallestFooter);
const isFooterFrame = (frame) => isLow(frame) && frame.getBoundingClientRect().height > 0;

// Returns the element that holds a control still while the page scrolls, or null if there is none.
function pinnedBy(control) {
  const isLocked = [document.documentElement, document.body].some((node) => getComputedStyle(node).overflowY === "hidden");
  for (let node = control; node; node = node.parentElement) {
    if (getComputedStyle(node).position === "fixed") return isLow(node) ? node : control;
  }
  return isLocked ? control : null;
}

// Returns the height of what stays at the foot of the window: a frame with a menu, or links that
// would be under a banner of the given height however the page were scrolled.
function footerHeight(height) {
  const frames = [...document.querySelectorAll("frame")].filter(isFooterFrame);
  const pinned = controlsBelow(innerHeight - height).map(pinnedBy).filter((node) => node && isLow(node));
  return innerHeight - Math.min(innerHeight, ...[...frames, ...pinned].map((node) => node.getBoundingClientRect().top));
}

// Puts the dock at the foot of what the reader sees, at one size however the page is zoomed. A phone
// shows a page of the desktop era at about a third of its size.
function placeDock(dock, lift) {
  const { offsetLeft, offsetTop, width, height, scale } = visualViewport;
  const foot = Math.min(offsetTop + height, lift > 0 ? innerHeight - lift : Infinity);
  Object.assign(dock.style, {
    left: `${offsetLeft}px`,
    top: `${foot}px`,
    width: `${width * scale}px`,
    transform: `scale(${1 / scale}) translateY(-100%)`,
  });
}
