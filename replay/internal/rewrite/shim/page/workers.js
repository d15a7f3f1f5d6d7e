// A worker starts from a blob that runs the shim and then the worker's own script. That also
// works in a sandboxed page, which may start no worker from the server.
function patchWorkers() {
  const starters = new Map(); // shared workers are told apart by URL
  const scriptURL = (content) => NativeURL.createObjectURL(new Blob([content], { type: "text/javascript" }));

  // Pages revoke a blob's URL once the worker is made, which is before the starter asks for it.
  const blobs = new Map();
  patchMethod(NativeURL, "createObjectURL", (method, receiver, args) => {
    const url = Reflect.apply(method, receiver, args);
    blobs.set(url, args[0]);
    return url;
  });
  patchArgument(NativeURL, "revokeObjectURL", 0, (url) => (blobs.delete(url), url));

  function starter(ref, [, options]) {
    let url = String(toAbsoluteReplay(ref));
    const key = `${options?.type} ${url}`;
    if (starters.has(key)) return starters.get(key);
    const shim = shimSource({ base: isWeb(parseURL(url)) ? url : currentBase() });
    if (blobs.has(url)) url = scriptURL(blobs.get(url)); // Firefox imports no blob without a type
    const source = options?.type === "module"
      ? `import ${JSON.stringify("data:text/javascript," + encodeURIComponent(shim))}; import ${JSON.stringify(url)};`
      : `${shim} importScripts(${JSON.stringify(url)});`;
    starters.set(key, scriptURL(source));
    return starters.get(key);
  }
  patchConstructor("Worker", 0, starter);
  patchConstructor("SharedWorker", 0, starter);

  if (!self.document) Object.defineProperty(self, "location", { value: new NativeURL(settings.base), configurable: true });
}

// The server refuses a service worker's script. A page is left waiting, which upsets it less.
function patchServiceWorkers() {
  if (throws(() => navigator.serviceWorker)) delete Navigator.prototype.serviceWorker;
  patchMethod(self.ServiceWorkerContainer?.prototype, "register", () => new Promise(() => {}));
}
