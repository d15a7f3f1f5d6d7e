// A worker starts from a blob that runs the shim and then the worker's own script. That also
// works in a sandboxed page, which may start no worker from the server.
function patchWorkers() {
  const starters = new Map(); // A SharedWorker is identified by its URL, so each script keeps one blob.
  const scriptURL = (content) => NativeURL.createObjectURL(new Blob([content], { type: "text/javascript" }));

  // A page may revoke a blob's URL as soon as it has made the worker, which is before the worker
  // has loaded that blob. So the blobs are remembered, and the worker gets a URL of its own.
  const blobs = new Map();
  patchMethod(NativeURL, "createObjectURL", (method, receiver, args) => {
    const url = Reflect.apply(method, receiver, args);
    blobs.set(url, args[0]);
    return url;
  });
  patchArgument(NativeURL, "revokeObjectURL", 0, (url) => {
    blobs.delete(url);
    return url;
  });

  function starter(ref, [, options]) {
    let url = String(toAbsoluteReplay(ref));
    const key = `${options?.type} ${url}`;
    if (starters.has(key)) return starters.get(key);
    const shim = shimSource({ base: isWeb(parseURL(url)) ? url : currentBase() });
    if (blobs.has(url)) url = scriptURL(blobs.get(url)); // This also gives the blob a type, which Firefox needs.
    const source = options?.type === "module"
      ? `import ${JSON.stringify("data:text/javascript," + encodeURIComponent(shim))}; import ${JSON.stringify(url)};`
      : `${shim} importScripts(${JSON.stringify(url)});`;
    // Chromium starts no module from a sandbox's blob.
    const needsDataURL = isSandboxed && options?.type === "module";
    starters.set(key, needsDataURL ? "data:text/javascript," + encodeURIComponent(source) : scriptURL(source));
    return starters.get(key);
  }
  patchConstructor("Worker", 0, starter);
  patchConstructor("SharedWorker", 0, starter);

  if (!self.document) Object.defineProperty(self, "location", { value: new NativeURL(toOriginal(settings.base)), configurable: true });
}

// The server refuses to send a service worker's script. Pages cope better with a registration that
// never completes than with one that fails, so register() returns a promise that stays pending.
function patchServiceWorkers() {
  if (throws(() => navigator.serviceWorker)) delete Navigator.prototype.serviceWorker;
  patchMethod(self.ServiceWorkerContainer?.prototype, "register", () => new Promise(() => {}));
}
