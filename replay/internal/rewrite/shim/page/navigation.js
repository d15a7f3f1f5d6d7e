// The ways in which a script leaves the page, or opens another.

// A page that finds itself on the wrong host or scheme asks for its own original URL. That is
// where it already is, and it would ask for ever.
function isCanonicalLoop(ref, address) {
  return address !== ref && address === location.href && !navigator.userActivation?.isActive;
}

const isForeign = (object) => throws(() => "revenant" in object);
const leadsAnywhere = /^\[object (Location|Window|\w*Document)\]$/;

// The server turns a.location.href = x into at(a.location).href = x, and the like. For a bare
// "location = x" it adds a function that assigns, in case that is a variable.
function at(object, assignVariable) {
  const isReal = object !== null && typeof object === "object" &&
    (isForeign(object) || leadsAnywhere.test(Object.prototype.toString.call(object)));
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
  const stand = {
    set location(ref) { go(ref, (address) => { object.location = address; }); },
    set href(ref) { go(ref, (address) => { object.href = address; }); },
    assign(ref) { go(ref, (address) => object.assign(address)); },
    replace(ref) { go(ref, (address) => object.replace(address)); },
  };
  for (const part of ["protocol", "host", "hostname", "port", "pathname"]) {
    const original = () => new NativeURL(isWeb(object) ? toOriginal(object.href) : object.href);
    Object.defineProperty(stand, part, {
      get: () => original()[part],
      set: (value) => { stand.href = Object.assign(original(), { [part]: value }).href; },
    });
  }
  return stand;
}

function patchNavigation() {
  patchArgument(History.prototype, "pushState", 2, toReplay);
  patchArgument(History.prototype, "replaceState", 2, toReplay);
  patchArgument(self, "open", 0, toReplay);

  // What the server could not see in the source, such as eval's code, is caught as it leaves.
  self.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    const address = toReplay(url);
    if (address === url || !event.cancelable || event.sourceElement?.getRootNode().host?.localName === "revenant-banner") return;
    event.preventDefault();
    if (!isCanonicalLoop(url, address)) location[event.navigationType === "replace" ? "replace" : "assign"](address);
  });
}

// A blank frame or window is filled by its owner's scripts, and gets no shim from the server.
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
  // A blank frame loads as it is inserted, before a script can reach it through window.frames.
  document.addEventListener("load", (event) => event.target.contentWindow, true);
  patchMethod(self, "open", (open, _, args) => {
    const view = Reflect.apply(open, self, args);
    if (isBlank(args[0])) adopt(view);
    return view;
  });
}
