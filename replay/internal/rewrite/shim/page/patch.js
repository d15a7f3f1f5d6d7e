// Helpers that change a built-in method, constructor or property. Each does nothing if the browser
// lacks that built-in. They use Proxy, so that a function keeps its name and length, and still
// prints as native code.

function patchMethod(owner, name, call) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: call });
}

// change(value, receiver, args) gives the argument's new value.
function patchArgument(owner, name, index, change) {
  patchMethod(owner, name, (method, receiver, args) => {
    if (args[index] != null) args[index] = change(args[index], receiver, args);
    return Reflect.apply(method, receiver, args);
  });
}

function patchConstructor(name, index, change) {
  if (!self[name]) return;
  self[name] = self[name].prototype.constructor = new Proxy(self[name], {
    construct(type, args, subclass) {
      if (args[index] != null) args[index] = change(args[index], args);
      return Reflect.construct(type, args, subclass);
    },
  });
}

// set(value, receiver) and get(value, receiver) change the value on its way in and out.
function patchProperty(owner, name, { get, set }) {
  const native = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (!native?.get || !native.configurable) return;
  const patched = { ...native };
  if (get) patched.get = function () { return get(native.get.call(this), this); };
  if (set && native.set) {
    patched.set = function (value) { native.set.call(this, value == null ? value : set(value, this)); };
  }
  Object.defineProperty(owner, name, patched);
}

function throws(action) {
  try {
    action();
    return false;
  } catch {
    return true;
  }
}
