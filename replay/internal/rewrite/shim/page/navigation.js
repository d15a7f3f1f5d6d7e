// Intercepts the ways in which a script can leave the page, or open another.

// Some pages check their host or scheme, and redirect to their own original URL if it is wrong. In
// the archive that leads back to the same address, so they would reload for ever.
function isCanonicalLoop(ref, address) {
  return address !== ref && address === location.href && !navigator.userActivation?.isActive;
}

// A window or a location of another origin throws when it is inspected.
const isForeign = (object) => throws(() => "revenant" in object);
const navigableType = /^\[object (Location|Window|\w*Document)\]$/;

// Returns a stand-in for a location, a window or a document, which keeps navigation in the archive.
// Any other object is returned as it is. The server turns a.location.href = x into
// at(a.location).href = x, and so on. For a bare "location = x" it also passes assignVariable, in
// case location is only a variable of the script's own.
function at(object, assignVariable) {
  const isReal = object !== null && typeof object === "object" &&
    (isForeign(object) || navigableType.test(Object.prototype.toString.call(object)));
  if (!isReal) return assignVariable ? { set href(value) { assignVariable(value); } } : object;

  function go(ref, navigate) {
    const address = toReplay(ref);
    if ([location, self, self.document].includes(object) && isCanonicalLoop(ref, address)) return;
    try {
      navigate(address);
    } catch (error) {
      if (error.name !== "SecurityError" || settings.way !== "path") throw error;
      askToNavigate(object, address);
    }
  }
  const standIn= {
    set location(ref) { go(ref, (address) => { object.location = address; }); },
    set href(ref) { go(ref, (address) => { object.href = address; }); },
    assign(ref) { go(ref, (address) => object.assign(address)); },
    replace(ref) { go(ref, (address) => object.replace(address)); },
  };
  for (const part of ["protocol", "host", "hostname", "port", "pathname"]) {
    const original = () => new NativeURL(isWeb(object) ? toOriginal(object.href) : object.href);
    Object.defineProperty(standIn, part, {
      get: () => original()[part],
      set: (value) => { standIn.href = Object.assign(original(), { [part]: value }).href; },
    });
  }
  return standIn;
}

function patchNavigation() {
  patchArgument(History.prototype, "pushState", 2, toReplay);
  patchArgument(History.prototype, "replaceState", 2, toReplay);
  patchArgument(self, "open", 0, toReplay);

  // The server cannot rewrite code that it never sees, such as eval's, so that navigation is caught here.
  self.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    const address = toReplay(url);
    if (address === url || !event.cancelable) return;
    const isFromBanner = event.sourceElement?.getRootNode().host?.localName === "revenant-banner";
    if (isFromBanner) return;
    event.preventDefault();
    if (!isCanonicalLoop(url, address)) location[event.navigationType === "replace" ? "replace" : "assign"](address);
  });
}

// Installs the shim in blank frames and windows. Their content is written by the scripts of the
// page that made them, so the server has no chance to add it.
function patchBlankWindows() {
  const isBlank = (ref) => /^\s*(about:|javascript:|$)/i.test(ref ?? "");
  function adopt(view) {
    if (view && !isForeign(view) && !view.__revenant) view.eval(shimSource({ base: currentBase() }));
  }
  function adoptFrame(result, frame) {
    if (isBlank(frame.getAttribute("src")) && !frame.hasAttribute("srcdoc")) adopt(result?.window ?? result?.defaultView);
    return result;
  }
  for (const type of [HTMLIFrameElement, HTMLFrameElement]) {
    patchProperty(type.prototype, "contentWindow", { get: adoptFrame });
    patchProperty(type.prototype, "contentDocument", { get: adoptFrame });
  }
  // Reading contentWindow installs the shim. A blank frame fires its load event as it is inserted,
  // before a script can reach it through window.frames.
  document.addEventListener("load", (event) => event.target.contentWindow, true);
  patchMethod(self, "open", (open, _, args) => {
    const view = Reflect.apply(open, self, args);
    if (isBlank(args[0])) adopt(view);
    return view;
  });
}
