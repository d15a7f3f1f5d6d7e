// Gives scripts and selectors the URLs in attributes, markup and styles as the page wrote them. Beside
// each attribute that was rewritten lies a copy of its written value, as in the Go package links.

const keptAttributes = "href|src|srcset|action|data|poster|background";
const keptAttribute = new RegExp(`^(${keptAttributes})$`, "i");
const writtenName = (name) => `data-revenant-${name.toLowerCase()}-was`;
const writtenAttribute = /^data-revenant-\w+-was$/;
// Matches any markup or style in which something may have been rewritten.
const mayBeRewritten = /data-revenant-|url\(|@import/i;

const { getAttribute: nativeGetAttribute, setAttribute: nativeSetAttribute, removeAttribute: nativeRemoveAttribute } =
  self.Element?.prototype ?? {};

const givenValues = new WeakMap(); // for each element and attribute: what a script gave, and what that became

// Rewrites a value that a script gives to an attribute, and keeps it as it was given.
function rewriteGiven(element, name, given) {
  name = String(name);
  const value = rewriteAttribute(element.localName, name, given);
  if (!keptAttribute.test(name)) return value;
  if (String(value) === String(given)) {
    nativeRemoveAttribute.call(element, writtenName(name));
  } else {
    givenValues.set(element, { ...givenValues.get(element), [name.toLowerCase()]: { given: String(given), value } });
    nativeSetAttribute.call(element, writtenName(name), given);
  }
  return value;
}

// Returns the likeliest spelling of an address whose written one is not known. At a wayback path, a
// link to the page's own site is taken to have started with a slash.
function guessWritten(address) {
  if (settings.way === "origin") {
    return address.startsWith("http") && parseURL(address)?.hostname.endsWith(siteSuffix) ? toOriginal(address) : address;
  }
  if (!address.startsWith(waybackRoot) && !address.startsWith(server.origin + waybackRoot)) return address;
  const original = new NativeURL(toOriginal(address));
  return original.origin === siteOrigin() ? afterOrigin(original) : original.href;
}

// Returns the written value of a kept attribute. Its copy counts only while both name the same URLs,
// since a script can change one in ways that the shim does not see.
function writtenValue(name, value, copy) {
  const eachURL = /^srcset$/i.test(name) ? changeSrcset : (text, change) => change(text);
  const isCurrent = copy != null && eachURL(copy, (ref) => toOriginal(toReplay(ref))) === eachURL(value, toOriginal);
  return isCurrent ? copy : eachURL(value, guessWritten);
}

// Returns an attribute's value as the page had it.
function asWritten(element, name, value) {
  if (!value) return value;
  if (/^style$/i.test(name)) return restoreCSS(value);
  if (!keptAttribute.test(name)) return value;
  const remembered = givenValues.get(element)?.[name.toLowerCase()];
  if (remembered?.value === value) return remembered.given;
  return isOurs(element) ? value : writtenValue(name, value, nativeGetAttribute.call(element, writtenName(name)));
}

const escapeAttribute = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

// Undoes the rewriting of URLs in markup that the browser has serialized.
function restoreHTML(html) {
  if (!mayBeRewritten.test(html)) return html;
  return html.replace(markupToken, (whole, rawName, rawAttributes, content, name, attributes) => {
    if (name) return `<${name}${restoreAttributes(attributes)}>`;
    if (!rawName) return whole;
    return `<${rawName}${restoreAttributes(rawAttributes)}>${/style/i.test(rawName) ? restoreCSS(content) : content}`;
  });
}

function restoreAttributes(attributes) {
  if (!mayBeRewritten.test(attributes)) return attributes;
  const serialized = / ([^\s=]+)="([^"]*)"/g;
  const values = new Map(Array.from(attributes.matchAll(serialized), ([, name, value]) => [name, value]));
  return attributes.replace(serialized, (whole, name, escaped) => {
    if (writtenAttribute.test(name)) return "";
    if (name !== "style" && !values.has(writtenName(name))) return whole;
    const value = unescapeAttribute(escaped);
    const written = name === "style" ? restoreCSS(value) : writtenValue(name, value, unescapeAttribute(values.get(writtenName(name))));
    return written === value ? whole : ` ${name}="${escapeAttribute(written)}"`;
  });
}

const cssString = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
// Matches a comment, an escape, a string, or a valid selector on a kept attribute that has not been rewritten.
const selectorToken = new RegExp(String.raw`/\*[^]*?\*/|\\.|${cssString}|\[\s*(${keptAttributes})` +
  String.raw`(\s*[~|^$*]?=\s*(?:${cssString}|(?:[a-z_-]|\\.)(?:[\w-]|\\.)*)\s*(?:[is]\s*)?\])(?!:where\(:not\(\[data-revenant-)`, "gi");
// Matches what rewriteSelectors makes, also as a browser serializes it. Its group is the written selector.
const attributeTest = String.raw`(?:${cssString}|\\.|[^\]"'\\])*\]`;
const rewrittenSelector = new RegExp(
  String.raw`:is\(\[data-revenant-${attributeTest},\s*(\[${attributeTest}):where\(:not\(\[data-revenant-\w+-was\]\)\)\)`, "g");
const mayHaveSelector = new RegExp(String.raw`\[\s*(${keptAttributes})`, "i");

// Makes each selector such as [href^="http"] test the written value, where an element has one.
function rewriteSelectors(css) {
  if (typeof css !== "string" || !mayHaveSelector.test(css)) return css;
  return css.replace(selectorToken, (whole, name, test) =>
    (name ? `:is([${writtenName(name)}${test},${whole}:where(:not([${writtenName(name)}])))` : whole));
}

function patchWritten() {
  patchMethod(Element.prototype, "getAttribute", (method, element, args) =>
    asWritten(element, String(args[0]), Reflect.apply(method, element, args)));
  patchArgument(Element.prototype, "removeAttribute", 0, (name, element) => {
    if (keptAttribute.test(name)) nativeRemoveAttribute.call(element, writtenName(String(name)));
    return name;
  });
  patchProperty(Attr.prototype, "value", {
    get: (value, node) => (node.ownerElement ? asWritten(node.ownerElement, node.name, value) : value),
  });
  for (const type of [HTMLImageElement, HTMLSourceElement]) {
    patchProperty(type.prototype, "srcset", { get: (value, element) => asWritten(element, "srcset", value) });
  }

  function restoreContent(text, node) {
    if (node.localName === "style") return restoreCSS(text);
    return node.localName === "script" || isOurs(node) ? text : restoreHTML(text);
  }
  for (const type of [Element, ShadowRoot]) patchProperty(type.prototype, "innerHTML", { get: restoreContent });
  patchProperty(Element.prototype, "outerHTML", { get: (html, element) => (isOurs(element) ? html : restoreHTML(html)) });

  for (const { prototype } of [Document, DocumentFragment, Element]) {
    for (const name of ["querySelector", "querySelectorAll", "matches", "closest"]) patchArgument(prototype, name, 0, rewriteSelectors);
  }
}
