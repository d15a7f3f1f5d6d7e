// Gives scripts the URLs in styles as they were written. A style has no room for a copy, as an attribute has. So the
// shim remembers what scripts write, and reads the archived page or style sheet once a script asks for another URL.

const styleSpellings = new Map(); // by address: how a script last wrote that URL in a style
const styleSpellingsKept = 1000;

// Does toReplay's work for a URL in a style, and remembers its spelling.
function toReplayInStyle(ref) {
  const address = toReplay(ref);
  if (address === ref) return ref;
  if (styleSpellings.size === styleSpellingsKept) styleSpellings.clear();
  styleSpellings.set(address, ref);
  return address;
}

// Returns the text of a capture as it was archived, or "" if it cannot be had.
function archivedText(url) {
  if (settings.way === "path") return askServer(`${waybackRoot}${settings.date ?? ""}id_/${url.href}`) ?? "";
  return (url.origin === siteOrigin() && askServer(reserved + "source" + afterOrigin(url))) || "";
}

const nativeParse = self.DOMParser?.prototype.parseFromString;

// Returns the styles of the archived page, and the URL against which they are resolved.
function archivedStyles(url) {
  const page = nativeParse.call(new DOMParser(), archivedText(url), "text/html");
  const styles = Array.from(page.querySelectorAll("style, [style]"), (element) =>
    (element.localName === "style" ? nativeTextContent.call(element) : nativeGetAttribute.call(element, "style")));
  const base = page.querySelector("base");
  return [styles.join("\n"), parseURL((base && nativeGetAttribute.call(base, "href")) ?? "", url)];
}

const archivedSpellings = new Map(); // by the URL of a page or a style sheet, and then by a URL in it

// Returns the spellings that the server changed in a style sheet, or without one in the page.
function spellingsIn(sheetURL) {
  const url = parseURL(sheetURL ?? settings.url);
  if (!isWeb(url)) return new Map();
  if (!archivedSpellings.has(url.href)) {
    const [css, base] = sheetURL ? [archivedText(url), url] : archivedStyles(url);
    const refs = Array.from(css.matchAll(cssURL), ([, , , doubleQuoted, singleQuoted, bare]) => doubleQuoted ?? singleQuoted ?? bare);
    const changed = refs.filter((ref) => ref && isChangedByServer(ref));
    archivedSpellings.set(url.href, new Map(changed.reverse().map((ref) => [parseURL(ref, base)?.href, ref])));
  }
  return archivedSpellings.get(url.href);
}

const isChangedByServer = (ref) => /^(https?:|ftp:|\/\/)/i.test(ref) || (settings.way === "path" && /^\/|\.\./.test(ref));

// Returns a URL of a style as it was written. The sheet is null for a style of the page's markup.
function writtenInStyle(address, sheet) {
  if (styleSpellings.has(address)) return styleSpellings.get(address);
  const guess = guessWritten(address);
  return guess === address ? address : spellingsIn(sheet?.href).get(toOriginal(address)) ?? guess;
}

// Undoes the rewriting of URLs and selectors in a style. Anything but a string is returned as it is.
function restoreCSS(css, restoreURL = writtenInStyle) {
  if (typeof css !== "string" || !mayBeRewritten.test(css)) return css;
  return css.replace(rewrittenSelector, "$1").replace(cssURL, (whole, namespace, start, doubleQuoted, singleQuoted, bare) => {
    const address = doubleQuoted ?? singleQuoted ?? bare;
    return namespace ? whole : start + whole.slice(start.length).replace(address, () => restoreURL(address));
  });
}
