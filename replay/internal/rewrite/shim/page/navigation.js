// Intercepts the ways in which a script can leave the page, or open another.

// Some pages check their host or scheme, and redirect to their own original URL if it is wrong. Code
// that was not rewritten always finds it wrong, and would reload for ever.
function isCanonicalLoop(ref, address) {
  return address !== ref && address === location.href && !navigator.userActivation?.isActive;
}

// Safari lets a sandboxed page change only the query and the fragment of its address. There the
// address that the page asked for goes into the fragment, from which its scripts read it back.
const routeMark = "#revenant-route=";

function changeHistory(method, history, [state, title, ref]) {
  if (ref == null) return method.call(history, state, title);
  const address = toAbsoluteReplay(location.hash.startsWith(routeMark) ? parseURL(ref, originalOf(location)).href : ref);
  try {
    return method.call(history, state, title, address);
  } catch (error) {
    if (error.name !== "SecurityError" || !isSandboxed) throw error;
    const here = location.href.split("#")[0]; // A bare fragment would be resolved against the page's base.
    return method.call(history, state, title, here + routeMark + toOriginal(address));
  }
}

// Returns the original URL of a window's real location.
function originalOf(real) {
  const routed = real.hash.startsWith(routeMark) && parseURL(real.hash.slice(routeMark.length));
  return routed?.origin === siteOrigin() ? routed.href : toOriginal(real.href);
}

function patchNavigation() {
  for (const name of ["pushState", "replaceState"]) patchMethod(History.prototype, name, changeHistory);
  patchArgument(self, "open", 0, toReplay);

  // The server cannot rewrite code that it never sees, such as a blob's, so that navigation is caught here.
  self.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    const address = toReplay(url);
    if (address === url || !event.cancelable) return;
    if (event.sourceElement && isOurs(event.sourceElement)) return;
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
