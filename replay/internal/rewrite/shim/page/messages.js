// Translates the origins of messages between windows. A site origin stands for one original origin,
// so there the browser checks the target itself. Where a window's address does not tell its site, a
// message travels in an envelope that names both, and the shim of the receiver opens it.

// Returns the original origin for one that the browser gives.
const originalOrigin = (origin) => (isWeb(parseURL(origin)) ? parseURL(toOriginal(origin + "/")).origin : origin);

const messengers = new WeakMap();

// Returns a postMessage for a window that takes original origins.
function messengerTo(view) {
  // A page may have put a function of its own there, which may in turn call the one that it found.
  const isReplaced = !isForeign(view) && !/\[native code\]/.test(view.postMessage);
  if (isReplaced) return view.postMessage;
  if (!messengers.has(view)) messengers.set(view, (message, target, transfer) => post(view, message, target, transfer));
  return messengers.get(view);
}

function post(view, data, target, transfer) {
  const options = target !== null && typeof target === "object" ? target : { targetOrigin: target, transfer };
  const { targetOrigin = "/" } = options;
  const to = targetOrigin === "/" ? siteOrigin() : targetOrigin === "*" ? "*" : parseURL(targetOrigin)?.origin;
  const send = (message, origin) => Reflect.apply(isForeign(view) ? view.postMessage : nativePostMessage, view,
    [message, origin, options.transfer ?? []]);
  if (!to) return send(data, targetOrigin); // The browser throws its usual error.

  const address = to === "*" ? null : parseURL(toAbsoluteReplay(to + "/"));
  const needsEnvelope = settings.way === "path"
    ? isSandboxed || (!isForeign(view) && view.__revenant)
    : !plainOrigin.test(server.hostname) || address?.pathname.startsWith(reserved);
  if (needsEnvelope) return send({ revenant: "message", data, from: siteOrigin(), to }, "*");
  return send(data, address?.origin ?? "*");
}

function patchMessages() {
  const nativeData = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data").get;
  function envelopeOf(event) {
    const message = nativeData.call(event);
    return message?.revenant === "message" ? message : null;
  }
  patchProperty(MessageEvent.prototype, "data", { get: (data) => (data?.revenant === "message" ? data.data : data) });
  patchProperty(MessageEvent.prototype, "origin", { get: (origin, event) => envelopeOf(event)?.from ?? originalOrigin(origin) });
  addEventListener("message", (event) => {
    const to = envelopeOf(event)?.to ?? "*";
    if (to !== "*" && to !== siteOrigin()) event.stopImmediatePropagation();
  }, true);
}
