// A browser lets no script replace a location, or the postMessage of another origin's window. So the
// server sends each use of those names through see, variable or at, which are described in the Go
// package script. They return any value but the browser's own as it is.

// A window or a location of another origin throws when it is inspected.
const isForeign = (object) => Object.getPrototypeOf(object) === null && throws(() => "revenant" in object);

const standIns = new WeakMap(); // by real location, so that two locations can be compared
const standInMark = Symbol.for("revenant.location");
const nativePostMessage = self.document && self.postMessage;

// Returns the name of an object's interface, such as "Window" or "HTMLDocument".
function interfaceOf(value) {
  if (value === null || typeof value !== "object") return "";
  if (isForeign(value)) return throws(() => value.window) ? "Location" : "Window";
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

const isRealLocation = (value) => interfaceOf(value) === "Location" && (isForeign(value) || !value[standInMark]);

function see(value) {
  if (value && value === nativePostMessage) return messengerTo(self);
  if (value === nativeEval) return evalOf(self);
  if (!isRealLocation(value)) return value;
  if (!standIns.has(value)) standIns.set(value, standInFor(value));
  return standIns.get(value);
}

// Scripts only ever hold stand-ins, so a name whose value is a real location is not their variable.
function variable(value, assign) {
  if (isRealLocation(value)) return see(value);
  return { get href() { return value; }, set href(other) { assign(other); } };
}

function at(object) {
  const name = interfaceOf(object);
  const isWindow = name === "Window";
  if (!isWindow && !/^(HTML|XML|)Document$/.test(name)) return object;
  return new Proxy({}, {
    get(_, key) {
      if (key === "postMessage" && isWindow) return messengerTo(object);
      if (key === "eval" && isWindow) return evalOf(object);
      return key === "location" ? see(object.location) : object[key];
    },
    set(_, key, value) {
      if (key === "location") see(object.location).href = value;
      else if (key === "eval" && value === indirectEvals.get(nativeEval)) object.eval = nativeEval; // Direct calls need the real one.
      else object[key] = value;
      return true;
    },
  });
}

// Returns an object that acts as a location does, with the original's values.
function standInFor(real) {
  const original = () => new NativeURL(originalOf(real));
  function go(ref, navigate) {
    const address = toReplay(ref);
    try {
      navigate(address);
    } catch (error) {
      if (error.name !== "SecurityError" || !isSandboxed) throw error;
      askToNavigate(real, address);
    }
  }
  const standIn = {
    __proto__: Location.prototype,
    get ancestorOrigins() { return real.ancestorOrigins && Array.from(real.ancestorOrigins, originalOrigin); },
    get href() { return original().href; },
    set href(ref) { go(ref, (address) => { real.href = address; }); },
    get origin() { return original().origin; },
    get hash() { return original().hash; },
    set hash(hash) { real.hash = hash; },
    assign(ref) { go(ref, (address) => real.assign(address)); },
    replace(ref) { go(ref, (address) => real.replace(address)); },
    reload() { real.reload(); },
    toString() { return original().href; },
  };
  for (const part of ["protocol", "host", "hostname", "port", "pathname", "search"]) {
    Object.defineProperty(standIn, part, {
      enumerable: true,
      get: () => original()[part],
      set: (value) => { standIn.href = Object.assign(original(), { [part]: value }).href; },
    });
  }
  return Object.defineProperty(standIn, standInMark, { value: true });
}
