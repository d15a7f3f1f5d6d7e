// A button that plays a sound. The browser plays what it can itself; MIDI and AU are made into
// samples here. Each way of playing returns a function that stops it.

function soundPlayer(sound) {
  const name = fileNameOf(sound.address);
  const status = element("small", { role: "status" });
  const button = element("button", { class: "play", click: toggle });
  let stop = null;

  function show(state, text) {
    const isOn = state === "playing";
    button.replaceChildren(icon(isOn ? "stop" : "play"));
    button.setAttribute("aria-label", `${isOn ? "Stop" : "Play"} ${name}`);
    button.dataset.state = state;
    button.disabled = state === "loading";
    status.textContent = text;
  }

  function ended() {
    stop?.();
    stop = null;
    show("stopped", "Click to play");
  }

  async function toggle() {
    if (stop) return ended();
    show("loading", "Loading\u2026");
    try {
      stop = await playSound(sound, ended);
      show("playing", "Playing");
    } catch (error) {
      show("failed", error.message);
    }
  }

  ended();
  return element("div", { class: "player", lang: "en" },
    button,
    element("span", { class: "label" }, element("span", {}, name), status),
    element("a", { href: sound.address, download: name, title: `Download ${name}`, "aria-label": `Download ${name}` },
      icon("download")));
}

// Chooses how to play a sound by its first bytes, since old servers often gave sounds the wrong
// type.
async function playSound(sound, ended) {
  const response = await fetch(sound.address);
  if (!response.ok) throw new Error("It is not in the archive");
  const bytes = await response.arrayBuffer();
  const head = String.fromCharCode(...new Uint8Array(bytes.slice(0, 12)));
  if (/^(MThd|RIFF[^]{4}RMID)/.test(head)) return playMIDI(bytes, sound.loop, ended);
  if (head.startsWith(".snd")) return playAU(bytes, sound.loop, ended);
  return playNatively(sound, ended);
}

async function playNatively({ address, loop }, ended) {
  const audio = Object.assign(new Audio(address), { loop, onended: ended });
  await audio.play().catch(() => Promise.reject(new Error("This browser cannot play it")));
  return () => audio.pause();
}

function playBuffer(context, buffer, { when = 0, loop = false, onended = null }) {
  const source = Object.assign(new AudioBufferSourceNode(context, { buffer, loop }), { onended });
  source.connect(context.destination);
  source.start(when);
}
