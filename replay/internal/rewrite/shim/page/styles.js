// Intercepts the ways in which a script can put a URL into a style, or read one from it.

const computedStyles = new WeakSet();

// A computed style has absolute URLs, and any other has them as they were written.
function restoreStyle(value, style) {
  if (computedStyles.has(style)) return restoreCSS(value, restore);
  return restoreCSS(value, (address) => writtenInStyle(address, (style.parentRule ?? style).parentStyleSheet));
}

function patchStyles() {
  const properties = ["cssText", "background", "backgroundImage", "background-image", "listStyle", "listStyleImage",
    "borderImage", "maskImage", "content", "cursor"];
  for (const type of [CSSStyleDeclaration, self.CSSStyleProperties, self.CSS2Properties]) {
    for (const name of properties) patchProperty(type?.prototype, name, { get: restoreStyle, set: rewriteCSS });
  }
  patchArgument(CSSStyleDeclaration.prototype, "setProperty", 1, rewriteCSS);
  patchMethod(CSSStyleDeclaration.prototype, "getPropertyValue", (method, style, args) =>
    restoreStyle(Reflect.apply(method, style, args), style));
  patchMethod(self, "getComputedStyle", (method, view, args) => {
    const style = Reflect.apply(method, view, args);
    if (style) computedStyles.add(style);
    return style;
  });
  patchProperty(CSSRule.prototype, "cssText", { get: restoreStyle });
  patchArgument(CSSStyleSheet.prototype, "addRule", 0, rewriteSelectors);
  patchArgument(CSSStyleSheet.prototype, "addRule", 1, rewriteCSS);
  for (const name of ["insertRule", "replace", "replaceSync"]) patchArgument(CSSStyleSheet.prototype, name, 0, rewriteCSS);

  const hasAccessors = [CSSStyleDeclaration, self.CSSStyleProperties, self.CSS2Properties]
    .some((type) => type && Object.hasOwn(type.prototype, "backgroundImage"));
  if (!hasAccessors) wrapStyles();

  // An observer corrects what came in any other way, before the page is next drawn.
  new MutationObserver((changes) => {
    for (const { target, attributeName, addedNodes } of changes) {
      if (attributeName || target.localName === "style") fixStyle(target);
      for (const node of addedNodes) {
        if (node.nodeType !== Node.ELEMENT_NODE) continue;
        fixStyle(node);
        if (node.firstElementChild) node.querySelectorAll('style, [style*="url("]').forEach(fixStyle);
      }
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["style"] });
}

// Chromium's style properties cannot be patched, so there a script gets each style behind a proxy.
function wrapStyles() {
  const proxies = new WeakMap();
  const styles = new WeakMap();
  const handler = {
    get: (style, name) => restoreStyle(style[name], style),
    set: (style, name, value) => Reflect.set(style, name, typeof value === "string" && /url\(/i.test(value) ? rewriteCSS(value) : value),
  };
  function wrap(style) {
    if (!proxies.has(style)) {
      proxies.set(style, new Proxy(style, handler));
      styles.set(proxies.get(style), style);
    }
    return proxies.get(style);
  }
  for (const type of [HTMLElement, SVGElement, CSSStyleRule]) patchProperty(type.prototype, "style", { get: wrap, set: rewriteCSS });
  patchMethod(self, "getComputedStyle", (method, view, args) => wrap(Reflect.apply(method, view, args)));
  for (const name of ["getPropertyValue", "getPropertyPriority", "setProperty", "removeProperty", "item"]) {
    patchMethod(CSSStyleDeclaration.prototype, name, (method, style, args) => Reflect.apply(method, styles.get(style) ?? style, args));
  }
}

function fixStyle(element) {
  const style = nativeGetAttribute.call(element, "style");
  if (style && rewriteCSS(style) !== style) element.setAttribute("style", style);
  if (element.localName === "style") element.childNodes.forEach((node) => fixText(node, element));
}
