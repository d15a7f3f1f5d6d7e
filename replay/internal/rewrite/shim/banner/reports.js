// Every frame tells the top page's banner what it lacks, and what background sound it has.

function report(kind, address, details = {}) {
  top.postMessage({ revenant: kind, url: toOriginal(address), details }, "*");
}

// Any frame can send these, so they are checked, and the page's own listeners never see them.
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
    const isOurs = url?.pathname.startsWith(reserved) && !url.pathname.startsWith(reserved + "go/");
    if (isWeb(url) && !isOurs && url.pathname !== "/favicon.ico") report("missing", address);
  }

  addEventListener("error", ({ target }) => {
    const address = target.currentSrc || target.src || target.href;
    if (target !== self && address !== location.href) missing(address);
  }, true);
  addEventListener("securitypolicyviolation", (event) => missing(event.blockedURI));

  // Backgrounds and frames raise no error, and from another origin they show no status either.
  const silent = /^(css|body|table|td|frame|iframe)$/;
  new PerformanceObserver((entries) => {
    for (const { name, responseStatus, initiatorType } of entries.getEntries()) {
      if (responseStatus >= 400) {
        missing(name);
      } else if (responseStatus === 0 && silent.test(initiatorType) && settings.way !== "path") {
        fetch(name, { method: "HEAD" }).then((response) => response.status >= 400 && missing(name), () => {});
      }
    }
  }).observe({ type: "resource", buffered: true });
}
