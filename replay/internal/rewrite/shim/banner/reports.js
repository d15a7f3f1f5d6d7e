// Every frame tells the top page's banner what it lacks, and what background sound it has.

function report(kind, address, details = {}) {
  top.postMessage({ revenant: kind, url: toOriginal(address), details }, "*");
}

// Passes reports to the banner. Any frame can send one, so its URL is checked. The page's own
// message listeners never see them.
function receiveReports(banner) {
  addEventListener("message", (event) => {
    const { revenant: kind, url, details } = event.data ?? {};
    if (kind !== "missing" && kind !== "sound") return;
    event.stopImmediatePropagation();
    if (isWeb(parseURL(url))) banner[kind](String(url), details ?? {});
  }, true);
}

function watchForMissing() {
  function missing(address) {
    const url = parseURL(address);
    if (isWeb(url) && !isReserved(url) && url.pathname !== "/favicon.ico") report("missing", address);
  }

  addEventListener("error", ({ target }) => {
    const address = target.currentSrc || target.src || target.href;
    if (target !== self && address !== document.URL) missing(address);
  }, true);
  addEventListener("securitypolicyviolation", (event) => missing(event.blockedURI));

  // A missing background or frame raises no error event, and if it is on another origin its status
  // is hidden too. A HEAD request finds that status.
  const silent = /^(css|body|table|td|frame|iframe)$/;
  new PerformanceObserver((entries) => {
    for (const { name, responseStatus, initiatorType } of entries.getEntries()) {
      if (responseStatus >= 400) {
        missing(name);
      } else if (responseStatus === 0 && silent.test(initiatorType)) {
        fetch(name, { method: "HEAD" }).then((response) => response.status >= 400 && missing(name), () => {});
      }
    }
  }).observe({ type: "resource", buffered: true });
}
