// Rewrites the URLs in HTML and CSS that scripts make, by the rules of the Go package links.

const cssURL = /(@namespace[^;]*)|(url\(\s*|@import\s*(?=["']))(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"')]+)(?=\s*\)))/gi;

function rewriteCSS(css) {
  return rewriteSelectors(String(css)).replace(cssURL, (whole, namespace, start, doubleQuoted, singleQuoted, bare) => {
    const ref = doubleQuoted ?? singleQuoted ?? bare;
    const address = namespace ? ref : toReplayInStyle(ref);
    if (address === ref) return whole;
    // The quotes stay as they were, so that the style can be read back as it was written.
    const keepsQuotes = doubleQuoted === undefined && !/[\s'()]/.test(address);
    return start + (keepsQuotes ? whole.slice(start.length).replace(ref, () => address) : `"${address}"`);
  });
}

function changeSrcset(value, change) {
  return value.replace(/([^\s,]\S*?)(,+(?=\s|$)|(?=\s|$)[^,]*)/g, (_, ref, rest) => change(ref) + rest);
}

const rewriteSrcset = (value) => changeSrcset(value, toReplay);

function rewriteRefresh(value) {
  return value.replace(/^(\s*[\d.]+\s*[;,]\s*url\s*=\s*['"]?)([^'"]+)/i, (_, start, ref) => start + toReplay(ref));
}

// For each attribute: the elements on which it holds URLs, and how to rewrite it.
const urlAttributes = new Map(Object.entries({
  "href": [/^(a|area|base|link|image|use|script|feimage)$/, toReplay],
  "xlink:href": [/./, toReplay],
  "src": [/^(img|image|input|script|i?frame|audio|video|source|track|embed|bgsound)$/, toReplay],
  "background": [/^(body|table|t[dhr]|tbody)$/, toReplay],
  "lowsrc": [/^img$/, toReplay],
  "poster": [/^video$/, toReplay],
  "data": [/^object$/, toReplay],
  "action": [/^form$/, toReplay],
  "formaction": [/^(button|input)$/, toReplay],
  "ping": [/^(a|area)$/, (value) => value.replace(/\S+/g, (ref) => toReplay(ref))],
  "srcset": [/^(img|source)$/, rewriteSrcset],
  "imagesrcset": [/^link$/, rewriteSrcset],
  "content": [/^meta$/, rewriteRefresh],
  "style": [/./, rewriteCSS],
  "srcdoc": [/^iframe$/, rewriteDocument],
  "integrity": [/^(script|link)$/, () => ""],
  "type": [/^script$/, (value) => (/^\s*speculationrules\s*$/i.test(value) ? "text/plain" : value)],
  "http-equiv": [/^meta$/, (value) => (/content-security-policy/i.test(value) ? "" : value)],
}));

const isHandler = (name) => /^on[a-z]+$/i.test(name);

function rewriteAttribute(element, name, value) {
  if (isHandler(name)) return code(value);
  if (/^href$/i.test(name) && /^\s*javascript:/i.test(value)) return String(value).replace(/:([^]*)/, (_, text) => ":" + code(text));
  const [elements, rewrite] = urlAttributes.get(String(name).toLowerCase()) ?? [];
  return elements?.test(element.toLowerCase()) ? rewrite(String(value)) : value;
}

// Rewrites a frame's srcdoc and adds the shim. The shim goes first, except that a doctype must stay
// before it, or the frame would be drawn in quirks mode.
function rewriteDocument(html) {
  if (html.includes("self.__revenant")) return html;
  const source = shimSource({ base: currentBase() }).replace(/<(?=!--|\/?script)/gi, "\\x3c");
  return rewriteHTML(html).replace(/^(\s*<!doctype[^>]*>)?/i, (doctype) => `${doctype}<script>${source}</script>`);
}

const tagRest = String.raw`(?:[^>=]|=\s*"[^"]*"|=\s*'[^']*'|=(?!\s*["']))*`;
// Matches a comment, an element whose content is raw text, or any other start tag.
const markupToken = new RegExp([
  String.raw`<!--[^]*?-->`,
  String.raw`<(script|style|textarea|title)(?=[\s/>])(${tagRest})>([^]*?)(?=</\1|$)`,
  String.raw`<([a-z][^\s/>]*)(?=[\s/>])(${tagRest})>`,
].join("|"), "gi");
const attributeToken = /([^\s/=]+)(\s*=\s*)(?:"([^"]*)"|'([^']*)'|(\S+))/g;

function rewriteHTML(html) {
  return String(html).replace(markupToken, (whole, rawName, rawAttributes, content, name, attributes, offset, all) => {
    if (name) return `<${name}${rewriteAttributes(name, attributes)}>`;
    if (!rawName) return whole;
    const isWholeScript = /script/i.test(rawName) && offset + whole.length < all.length;
    const type = /(?:^|\s)type\s*=\s*["']?([^\s"']*)/i.exec(rawAttributes)?.[1];
    if (/style/i.test(rawName)) content = rewriteCSS(content);
    else if (isWholeScript && isJavaScript(type)) content = code(content);
    return `<${rawName}${rewriteAttributes(rawName, rawAttributes)}>${content}`;
  });
}

function rewriteAttributes(element, attributes) {
  return attributes.replace(attributeToken, (whole, name, equals, doubleQuoted, singleQuoted, bare) => {
    if (!urlAttributes.has(name.toLowerCase()) && !isHandler(name)) return whole;
    const value = unescapeAttribute(doubleQuoted ?? singleQuoted ?? bare);
    const result = rewriteAttribute(element, name, value);
    if (result === value) return whole;
    const copy = keptAttribute.test(name) ? ` ${writtenName(name)}="${escapeAttribute(value)}"` : "";
    return `${name}${equals}"${escapeAttribute(result)}"${copy}`;
  });
}

const nativeInnerHTML = self.Element && Object.getOwnPropertyDescriptor(Element.prototype, "innerHTML").set;

// Decodes character references with the browser's own parser.
function unescapeAttribute(text) {
  if (!text.includes("&")) return text;
  const template = document.createElementNS("http://www.w3.org/1999/xhtml", "template");
  if (throws(() => nativeInnerHTML.call(template, `<i title="${text.replaceAll('"', "&quot;")}"></i>`))) return text;
  return template.content.firstChild.title;
}

// Returns where the unfinished tag at the end of html begins, or the length of html if there is
// none.
function startOfOpenTag(html) {
  let end = 0;
  for (const token of html.matchAll(markupToken)) end = token.index + token[0].length;
  const open = html.slice(end).search(/<([a-z]|$)/i);
  return open < 0 ? html.length : end + open;
}
