// Intercepts the ways in which a script can put a URL into a document.

function patchAttributes() {
  const properties = ["href", "src", "srcset", "imageSrcset", "background", "lowsrc", "poster", "data", "action",
    "formAction", "ping", "content", "srcdoc", "integrity"];
  for (const type of Object.getOwnPropertyNames(self).filter((name) => /^HTML\w+Element$/.test(name))) {
    for (const name of properties) {
      patchProperty(self[type].prototype, name, { set: (value, element) => rewriteAttribute(element.localName, name, value) });
    }
  }
  patchProperty(HTMLScriptElement.prototype, "type", { set: (value) => rewriteAttribute("script", "type", value) });
  patchProperty(SVGAnimatedString.prototype, "baseVal", {
    set: (value) => (/^(https?:)?\//.test(value) ? toReplay(value) : value),
  });
  patchArgument(Element.prototype, "setAttribute", 1,
    (value, element, [name]) => rewriteAttribute(element.localName, name, value));
  patchArgument(Element.prototype, "setAttributeNS", 2,
    (value, element, [, name]) => rewriteAttribute(element.localName, name, value));
  patchProperty(Attr.prototype, "value", {
    set: (value, node) => rewriteAttribute(node.ownerElement?.localName ?? "", node.name, value),
  });
}

function patchMarkup() {
  const content = (text, node) => {
    if (node.localName === "style") return rewriteCSS(text);
    return node.localName === "script" || node.localName === "textarea" ? text : rewriteHTML(text);
  };
  for (const owner of [Element.prototype, ShadowRoot.prototype]) {
    patchProperty(owner, "innerHTML", { set: content });
    patchArgument(owner, "setHTMLUnsafe", 0, content);
  }
  patchProperty(Element.prototype, "outerHTML", { set: rewriteHTML });
  patchArgument(Element.prototype, "insertAdjacentHTML", 1, rewriteHTML);
  patchArgument(Range.prototype, "createContextualFragment", 0, rewriteHTML);
  patchArgument(DOMParser.prototype, "parseFromString", 0, (text, _, [, type]) => (type === "text/html" ? rewriteHTML(text) : text));
}

// Patches document.write. Old pages write one tag in several calls, so an unfinished tag is held
// back until its end arrives.
function patchWriting() {
  const { write } = Document.prototype;
  const waiting = new WeakMap();

  function flush(target) {
    const text = waiting.get(target);
    waiting.delete(target);
    if (text && target.readyState === "loading") write.call(target, text);
  }

  function writeWhole(target, text) {
    text = (waiting.get(target) ?? "") + text;
    const cut = startOfOpenTag(text);
    waiting.set(target, text.slice(cut));
    if (cut < text.length) queueMicrotask(() => flush(target));
    write.call(target, rewriteHTML(text.slice(0, cut)));
  }

  patchMethod(Document.prototype, "write", (_, target, texts) => writeWhole(target, texts.map(String).join("")));
  patchMethod(Document.prototype, "writeln", (_, target, texts) => writeWhole(target, texts.map(String).join("") + "\n"));
  patchMethod(Document.prototype, "close", (close, target) => {
    flush(target);
    return close.call(target);
  });
}

function patchStyles() {
  const properties = ["cssText", "background", "backgroundImage", "background-image", "listStyle", "listStyleImage",
    "borderImage", "maskImage", "content", "cursor"];
  for (const type of [CSSStyleDeclaration, self.CSSStyleProperties, self.CSS2Properties]) {
    for (const name of properties) patchProperty(type?.prototype, name, { set: rewriteCSS });
  }
  patchArgument(CSSStyleDeclaration.prototype, "setProperty", 1, rewriteCSS);
  patchArgument(CSSStyleSheet.prototype, "addRule", 1, rewriteCSS);
  for (const name of ["insertRule", "replace", "replaceSync"]) patchArgument(CSSStyleSheet.prototype, name, 0, rewriteCSS);
  const styleText = (text, node) => (node.localName === "style" ? rewriteCSS(text) : text);
  patchProperty(Node.prototype, "textContent", { set: styleText });
  patchProperty(HTMLElement.prototype, "innerText", { set: styleText });
  patchArgument(Node.prototype, "appendChild", 0, (child, parent) => {
    if (parent.localName === "style") fixText(child);
    return child;
  });

  // Chromium's style properties cannot be patched, so an observer corrects their URLs before the
  // page is next drawn.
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

function fixStyle(element) {
  const style = element.getAttribute("style");
  if (style && rewriteCSS(style) !== style) element.setAttribute("style", style);
  if (element.localName === "style") element.childNodes.forEach(fixText);
}

function fixText(node) {
  if (node.nodeType !== Node.TEXT_NODE) return;
  const css = rewriteCSS(node.data);
  if (css !== node.data) node.data = css;
}
