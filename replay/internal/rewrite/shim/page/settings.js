// What the server says about the page: {way, url, time, date, collection, neighbours}.
// A worker or a blank frame inherits its owner's.
const settings = inherited ?? readSettings();

function readSettings() {
  const script = document.currentScript;
  script.remove(); // pages count their scripts
  const given = JSON.parse(script.getAttribute("data-revenant"));
  const realNow = performance.timeOrigin + performance.now();
  const server = location.protocol === "about:" ? new URL(script.src).origin : location.origin;
  return { ...given, server, clockShift: Math.round(given.time - realNow) };
}

// The source text that starts this shim in another realm.
function shimSource(more) {
  return `(${install})(${JSON.stringify({ ...settings, neighbours: undefined, ...more })});`;
}
