// Code that a page makes while it runs needs the same hooks as the code that came from the server.

const isJavaScript = (type) => /^\s*(|module|.*(java|ecma|j)script.*)\s*$/i.test(type ?? "");

const hookedCode = new Map(); // Timers and templates make the same short code again and again.
const hookedCodeKept = 200;

// Returns source code as the server rewrites it. Anything but a string is returned as it is.
function code(text) {
  if (typeof text !== "string" || !/\b(location|postMessage|import\s*\()/.test(text) || text.includes("__revenant.")) return text;
  if (hookedCode.size === hookedCodeKept) hookedCode.clear();
  if (!hookedCode.has(text)) hookedCode.set(text, askServer(reserved + "script", text) ?? text);
  return hookedCode.get(text);
}

const nativeEval = self.eval;
const indirectEvals = new WeakMap(); // by the eval that each one calls

// Returns a window's eval for indirect calls, by which jQuery runs the scripts of a fragment.
function evalOf(global) {
  const run = global.eval;
  if (typeof run !== "function" || !global.__revenant) return run;
  if (!indirectEvals.has(run)) {
    const hooked = new Proxy(run, { apply: (_, receiver, [text, ...rest]) => run.call(receiver, code(text), ...rest) });
    indirectEvals.set(run, hooked).set(hooked, hooked);
  }
  return indirectEvals.get(run);
}

// The server deals with eval, which would lose its caller's scope if it were replaced.
function patchCode() {
  const withHookedBody = (args) => args.map((text, i) => (i === args.length - 1 ? code(text) : text));
  self.Function = Function.prototype.constructor = new Proxy(Function, {
    apply: (type, _, args) => type(...withHookedBody(args)),
    construct: (type, args, subclass) => Reflect.construct(type, withHookedBody(args), subclass),
  });
  for (const name of ["setTimeout", "setInterval"]) patchArgument(self, name, 0, code);
}
