// Original URLs and their addresses in the archive. This mirrors package address.

const NativeURL = URL;
const server = new NativeURL(settings.server);
const reserved = "/__revenant/";
const waybackRoot = `/${encodeURIComponent(settings.collection ?? "web")}/`;

function parseURL(ref, base) {
  try {
    return new NativeURL(ref, base);
  } catch {
    return null;
  }
}

const isWeb = (url) => /^(https?|ftp):$/.test(url?.protocol);

// The address against which the browser resolves this realm's references.
function currentBase() {
  const base = self.document?.baseURI;
  return base && isWeb(parseURL(base)) ? base : settings.base ?? location.href;
}

// The label of a site's origin, or null where only the server can work it out.
function labelOf(url) {
  const { date = "0", collection } = settings;
  const label = url.hostname.replaceAll("-", "--").replaceAll(".", "-") + "--" + date +
    (url.protocol === "https:" ? "s" : "") + (url.port && "p" + url.port) + (collection ? "-" + collection : "");
  const plain = /^[a-z0-9]+((\.|-+)[a-z0-9]+)*$/.test(url.hostname) && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(collection ?? "all");
  return plain && url.protocol !== "ftp:" && label.length <= 63 && !label.startsWith("xn--") ? label : null;
}

const plainOrigin = /^([a-z0-9-]+)--\d+(s?)(?:p(\d+))?(?:-[a-z0-9]+)*\.localhost$/;
const isSiteOrigin = (url) => plainOrigin.test(url.hostname) || /^h[0-9a-f]{32}\.localhost$/.test(url.hostname);
const afterOrigin = (url) => url.href.slice(url.href.indexOf("/", url.protocol.length + 2));

// The original URL in a wayback path, or undefined.
function withinWaybackPath(url) {
  if (!url.pathname.startsWith(waybackRoot)) return undefined;
  return /^(?:\d*(?:[a-z]+_)?\/)?((?:https?|ftp):\/\/.*)/.exec(afterOrigin(url).slice(waybackRoot.length))?.[1];
}

// The original URL that an address in the archive stands for.
function toOriginal(address) {
  const url = parseURL(address, currentBase());
  if (!url || settings.way === "proxy") return url?.href ?? address;
  if (url.hostname === server.hostname && (settings.way === "origin" || url.port === server.port)) {
    if (url.pathname.startsWith(reserved + "go/")) return afterOrigin(url).slice(reserved.length + "go/".length);
    const original = settings.way === "path" && withinWaybackPath(url);
    return original || new NativeURL(settings.url).origin + afterOrigin(url);
  }
  const [, host, secure, port] = plainOrigin.exec(url.hostname) ?? [];
  if (!host) return url.href;
  return `http${secure}://${host.replace(/--?/g, (dashes) => (dashes === "-" ? "." : "-"))}${port ? ":" + port : ""}${afterOrigin(url)}`;
}

// Where the browser must go for a reference. One that needs no change, such as an earlier result,
// is returned as it came.
function toReplay(ref) {
  if (settings.way === "proxy") return ref;
  const text = String(ref).trim();
  const url = /^(#|$|data:)/.test(text) ? null : parseURL(text, currentBase());
  if (!isWeb(url)) return ref;
  return (settings.way === "origin" ? onSiteOrigin(url) : onWaybackPath(url, text)) ?? ref;
}

function onSiteOrigin(url) {
  const originAt = (hostname) => `http://${hostname}${server.port && ":" + server.port}`;
  if (isSiteOrigin(url)) {
    // Scripts join location.hostname to a scheme of their own choice.
    return url.origin === originAt(url.hostname) ? null : originAt(url.hostname) + afterOrigin(url);
  }
  if (url.origin === originAt("localhost") && withinWaybackPath(url)) return null;
  if (url.origin === parseURL(settings.url)?.origin) return server.origin + afterOrigin(url);
  const label = labelOf(url);
  return label ? originAt(label + ".localhost") + afterOrigin(url) : `${server.origin}${reserved}go/${url.href}`;
}

function onWaybackPath(url, text) {
  const isOurs = url.host === server.host;
  const climbs = /\.\.|%2e/i.test(text) && !/^([a-z]+:|\/)/i.test(text);
  if (isOurs && !climbs && (withinWaybackPath(url) || url.pathname.startsWith(reserved))) return null;
  const original = parseURL(text, toOriginal(currentBase()));
  if (!original) return null;
  const date = settings.date ? settings.date + "/" : "";
  return server.origin + waybackRoot + date + (original.host === server.host ? toOriginal(original.href) : original.href);
}

const toAbsoluteReplay = (ref) => parseURL(toReplay(ref), currentBase())?.href ?? ref;
