// Sends the requests that scripts make to the archive.
function patchNetwork() {
  // A worker runs from a blob URL, which cannot serve as a base, so its addresses must be absolute.
  const address = self.document ? toReplay : toAbsoluteReplay;
  const resource = (input) => (input instanceof Request ? input : address(input));
  const withoutIntegrity = (input, args) => {
    if (args[1]?.integrity) args[1] = { ...args[1], integrity: "" };
    return resource(input);
  };
  patchArgument(self, "fetch", 0, (input, _, args) => withoutIntegrity(input, args));
  patchConstructor("Request", 0, withoutIntegrity);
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
  return (specifier, options) => load(isAbsolute.test(specifier) ? toReplay(specifier) : specifier, options);
}
