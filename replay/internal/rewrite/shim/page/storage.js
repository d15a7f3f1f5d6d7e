// Cookies and storage. The browser refuses both to a sandboxed page, so the shim keeps them in
// memory until the page is left.

function patchStorage() {
  if (throws(() => document.cookie)) {
    standInForCookies();
  } else {
    patchProperty(Document.prototype, "cookie", { set: rewriteCookie });
  }
  for (const name of ["localStorage", "sessionStorage"]) {
    if (throws(() => self[name])) Object.defineProperty(self, name, { value: memoryStorage(), configurable: true });
  }
  if (settings.way !== "proxy") {
    Object.defineProperty(Document.prototype, "domain", {
      get: () => parseURL(settings.url)?.hostname,
      set() {},
      configurable: true,
    });
  }
}

// Makes a session cookie of one that has not expired by the page's clock. By the browser's real
// clock it expired long ago, and would be dropped.
function rewriteCookie(cookie) {
  const text = String(cookie).replace(/;\s*expires=([^;]*)/gi, (whole, date) => (Date.parse(date) <= Date.now() ? whole : ""));
  return settings.way === "origin" ? text.replace(/;\s*domain=[^;]*/gi, "") : text;
}

function standInForCookies() {
  const jar = new Map();
  Object.defineProperty(Document.prototype, "cookie", {
    configurable: true,
    get: () => [...jar.values()].join("; "),
    set(cookie) {
      const pair = String(cookie).split(";")[0].trim();
      const name = pair.split("=")[0];
      if (/;\s*(expires=|max-age=(0|-))/i.test(rewriteCookie(cookie))) jar.delete(name);
      else jar.set(name, pair);
    },
  });
}

function memoryStorage() {
  return Object.create({
    getItem(key) { return Object.hasOwn(this, key) ? String(this[key]) : null; },
    setItem(key, value) { this[key] = String(value); },
    removeItem(key) { delete this[key]; },
    clear() { for (const key of Object.keys(this)) delete this[key]; },
    key(index) { return Object.keys(this)[index] ?? null; },
    get length() { return Object.keys(this).length; },
  });
}
