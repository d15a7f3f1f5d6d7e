const nativeOpen = XMLHttpRequest.prototype.open;

// Sends a request to the server and waits for its answer, for the interfaces that cannot wait for a
// promise. It is a POST if it has a body. Returns null if it fails.
function askServer(path, body) {
  const request = new XMLHttpRequest();
  nativeOpen.call(request, body === undefined ? "GET" : "POST", settings.server + path, false);
  return throws(() => request.send(body)) || request.status >= 300 ? null : request.responseText;
}

// Sends the requests that scripts make to the archive.
function patchNetwork() {
  // A worker runs from a blob URL, which cannot serve as a base, so its addresses must be absolute.
  const address = self.document ? toReplay : toAbsoluteReplay;
  const resource = (input) => (input instanceof Request ? input : address(input));
  const adapted = (input, args) => {
    if (args[1]?.integrity) args[1] = { ...args[1], integrity: "" };
    if (isSandboxed && args[1]?.mode === "same-origin") args[1] = { ...args[1], mode: "cors" };
    return resource(input);
  };
  patchArgument(self, "fetch", 0, (input, _, args) => adapted(input, args));
  patchConstructor("Request", 0, adapted);
  patchArgument(self.XMLHttpRequest?.prototype, "open", 1, address);
  patchArgument(self.Navigator?.prototype, "sendBeacon", 0, address);
  patchArgument(self.Worklet?.prototype, "addModule", 0, address);
  patchConstructor("EventSource", 0, address);
  patchConstructor("Audio", 0, address);
  patchConstructor("FontFace", 1, (source) => (typeof source === "string" ? rewriteCSS(source) : source));
  patchMethod(self, "importScripts", (method, _, urls) => Reflect.apply(method, self, urls.map(address)));
}

// The server turns import(x) into importer(load)(x), where load is the script's own import.
function importer(load) {
  const isAbsolute = settings.way === "path" ? /^(https?:|\/)/i : /^(https?:|\/\/)/i;
  // In a sandbox every script is from another origin, and so is given no base. The stack names it.
  const frames = isSandboxed ? new Error().stack.match(/https?:\/\/\S+?(?=:\d+:\d+\)?$)/gm) : null;
  const caller = frames?.find((address) => !isReserved(new NativeURL(address)));
  return (specifier, options) => {
    if (caller && /^\.\.?\//.test(specifier)) specifier = new NativeURL(specifier, toOriginal(caller)).href;
    return load(isAbsolute.test(specifier) ? toReplay(specifier) : specifier, options);
  };
}
