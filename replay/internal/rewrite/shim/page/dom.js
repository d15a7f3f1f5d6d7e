// Intercepts the ways in which a script can put a URL into a document.

function patchAttributes() {
  const properties = ["href", "src", "srcset", "imageSrcset", "background", "lowsrc", "poster", "data", "action",
    "formAction", "ping", "content", "srcdoc", "integrity"];
  for (const type of Object.getOwnPropertyNames(self).filter((name) => /^HTML\w+Element$/.test(name))) {
    for (const name of properties) {
      patchProperty(self[type].prototype, name, { set: (value, element) => rewriteGiven(element, name, value) });
    }
  }
  patchProperty(HTMLScriptElement.prototype, "type", { set: (value) => rewriteAttribute("script", "type", value) });
  patchProperty(SVGAnimatedString.prototype, "baseVal", {
    set: (value) => (/^(https?:)?\//.test(value) ? toReplay(value) : value),
  });
  patchArgument(Element.prototype, "setAttribute", 1,
    (value, element, [name]) => rewriteGiven(element, name, value));
  patchArgument(Element.prototype, "setAttributeNS", 2,
    (value, element, [, name]) => rewriteGiven(element, name, value));
  patchProperty(Attr.prototype, "value", {
    set: (value, node) => (node.ownerElement ? rewriteGiven(node.ownerElement, node.name, value) : rewriteAttribute("", node.name, value)),
  });
}

// Rewrites the text that is given to a style or a script element. Any other's is left as it is.
function rewriteText(text, element) {
  if (element.localName === "style") return rewriteCSS(text);
  return element.localName === "script" && isJavaScript(element.type) ? code(text) : text;
}

function fixText(node, parent) {
  if (node.nodeType !== Node.TEXT_NODE) return;
  const stored = nativeTextContent.call(node);
  const text = rewriteText(stored, parent);
  if (text !== stored) node.data = text;
}

function patchMarkup() {
  const content = (text, node) => (/^(style|script|textarea)$/.test(node.localName) ? rewriteText(text, node) : rewriteHTML(text));
  patchProperty(Node.prototype, "textContent", { set: rewriteText });
  patchProperty(HTMLElement.prototype, "innerText", { set: rewriteText });
  for (const name of ["text", "textContent", "innerText"]) patchProperty(HTMLScriptElement.prototype, name, { set: rewriteText });
  patchArgument(Node.prototype, "appendChild", 0, (child, parent) => {
    if (parent.localName === "style" || parent.localName === "script") fixText(child, parent);
    return child;
  });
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
