// Gives scripts the text of style elements, and what XMLSerializer makes, as the page wrote them.

const nativeTextContent = self.Node && Object.getOwnPropertyDescriptor(Node.prototype, "textContent").get;

// Undoes the rewriting in the text of a node, which may be a style element, a part of one or an ancestor of some.
function restoreText(text, node) {
  if (!text || !mayBeRewritten.test(text) || isOurs(node)) return text;
  if (node.localName === "style" || isStyleText(node)) return restoreCSS(text);
  for (const style of node.querySelectorAll?.("style") ?? []) {
    const css = nativeTextContent.call(style);
    text = text.replace(css, () => restoreCSS(css));
  }
  return text;
}

const isStyleText = (node) => node.nodeType === Node.TEXT_NODE && node.parentNode?.localName === "style";

// Returns a copy of a node as the page wrote it. The copy is in a document without a window, and so loads nothing.
function writtenCopy(node) {
  const copy = node.nodeType === Node.DOCUMENT_NODE ? node.cloneNode(true) : new Document().importNode(node, true);
  restoreElements(copy);
  return copy;
}

function restoreElements(root) {
  const elements = [...root.querySelectorAll("*")];
  if (root.nodeType === Node.ELEMENT_NODE) elements.push(root);
  for (const element of elements) {
    // An attribute's value is read through the shim, and its nodeValue is set as it is.
    for (const attribute of element.attributes) attribute.nodeValue = attribute.value;
    for (const name of element.getAttributeNames().filter((name) => writtenAttribute.test(name))) element.removeAttribute(name);
    if (element.localName === "style" && element.firstChild) element.replaceChildren(element.textContent);
    if (element.localName === "template" && element.content) restoreElements(element.content);
  }
}

function patchSerialized() {
  const setText = (text, node) => (isStyleText(node) ? rewriteCSS(text) : text);
  patchProperty(Node.prototype, "textContent", { get: restoreText, set: setText });
  patchProperty(Node.prototype, "nodeValue", { get: restoreText, set: setText });
  patchProperty(CharacterData.prototype, "data", { get: restoreText, set: setText });
  patchProperty(Text.prototype, "wholeText", { get: restoreText });
  patchProperty(HTMLElement.prototype, "innerText", { get: restoreText });
  patchProperty(CSSStyleRule.prototype, "selectorText", { get: (text) => restoreCSS(text), set: rewriteSelectors });

  patchMethod(XMLSerializer.prototype, "serializeToString", (serialize, serializer, args) => {
    const xml = Reflect.apply(serialize, serializer, args);
    const [node] = args;
    if (!mayBeRewritten.test(xml) || !node.querySelectorAll || isOurs(node)) return xml;
    // A shadow root cannot be copied, but its children can.
    const parts = node instanceof ShadowRoot ? [...node.childNodes] : [node];
    return parts.map((part) => serialize.call(serializer, part.querySelectorAll ? writtenCopy(part) : part)).join("");
  });
}
