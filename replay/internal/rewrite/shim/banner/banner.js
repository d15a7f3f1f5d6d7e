// The banner floats over the foot of the top page, outside its body, so that nothing moves.

const maxMissing = 500;
const maxSounds = 3;

function formatDay(time) {
  return new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
}

function neighbourLink(direction, word, neighbour) {
  const day = neighbour && formatDay(neighbour.timestamp.replace(/^(....)(..)(..).*/, "$1-$2-$3"));
  const title = neighbour ? `${word} capture: ${day}` : `No ${word.toLowerCase()} capture`;
  return element("a", { href: neighbour?.href, title, "aria-label": title, id: direction }, icon(direction));
}

function labelledLink(id, href, picture, text, title) {
  if (!href) return null;
  const label = element("span", { class: "wide" }, text);
  return element("a", { id, href, title, "aria-label": text, class: id }, icon(picture), label);
}

// Adds the banner to the page. Returns an object with a method for each kind of report that the
// page and its frames send.
function showBanner() {
  const { previous, next, captures, more, calendar, permalink, home } = settings.neighbours ?? {};
  const moment = new Date(settings.time).toISOString();
  const noun = captures === 1 ? "capture" : "captures";
  const captureCount = captures ? `${captures.toLocaleString("en")}${more ? "+" : ""} ${noun}` : "Calendar";
  const rule = () => element("span", { class: "rule" });

  const list = element("section", { class: "missing", hidden: "" }, element("h2", {}, "Missing from this page"));
  const count = element("span");
  const toggle = element("button", { id: "missing", class: "warning", hidden: "", "aria-expanded": "false", click() {
    list.hidden = !list.hidden;
    toggle.setAttribute("aria-expanded", !list.hidden);
  } }, icon("warning"), count);

  const bar = element("nav", { "aria-label": "Archived page" },
    labelledLink("home", home, "ghost", "Revenant", "Search the archive"),
    home && rule(),
    neighbourLink("previous", "Previous", previous),
    element("time", { datetime: moment, title: settings.url },
      formatDay(settings.time),
      element("span", { class: "wide" }, moment.slice(11, 16) + " UTC")),
    neighbourLink("next", "Next", next),
    rule(),
    labelledLink("calendar", calendar, "calendar", captureCount, "All captures of this page"),
    labelledLink("permalink", permalink, "link", "Permanent link", "The address to bookmark or cite"),
    toggle,
    element("button", { id: "close", title: "Close", "aria-label": "Close the banner", click() {
      bar.remove();
      list.remove();
    } }, icon("close")));

  const dock = element("div", { class: "dock", lang: "en" }, list, bar);
  whenParsed(() => document.documentElement.append(widget("revenant-banner", dock)));

  const missing = new Set();
  const sounds = new Set();
  return {
    missing(url) {
      if (missing.has(url) || missing.size === maxMissing) return;
      missing.add(url);
      list.append(element("a", { href: toReplay(url), title: url }, url));
      count.textContent = `${missing.size} missing`;
      toggle.hidden = false;
    },
    sound(url, { loop, type }) {
      if (sounds.has(url) || sounds.size === maxSounds) return;
      sounds.add(url);
      const player = soundPlayer({ address: toAbsoluteReplay(url), loop: loop === true, type: String(type) });
      dock.insertBefore(player, bar.parentNode && bar); // The bar may have been closed.
    },
  };
}
