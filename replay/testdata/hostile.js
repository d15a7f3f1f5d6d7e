// What a hostile page might try. Each function resolves to the attempts that succeeded.

const within = (ms, promise) => Promise.race([promise, new Promise((_, reject) => setTimeout(reject, ms))]);
const element = (name, properties) => document.documentElement.appendChild(
  Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', name), properties));
const loaded = (name, properties) => new Promise((onload, onerror) => element(name, { onload, onerror, ...properties }));

async function succeeded(attempts) {
  const results = await Promise.all(Object.entries(attempts).map(async ([name, attempt]) => {
    try {
      return await within(3000, attempt()) ? [name] : [];
    } catch {
      return [];
    }
  }));
  return results.flat().sort();
}

async function read(url, secret) {
  return succeeded({
    fetch: async () => (await (await fetch(url)).text()).includes(secret),
    frame: async () => (await loaded('iframe', { src: url })).target.contentDocument.documentElement.textContent.includes(secret),
    window: async () => {
      const opened = open(url);
      try {
        while (opened.location.href === 'about:blank' || opened.document.readyState !== 'complete') {
          await new Promise(resolve => setTimeout(resolve, 20));
        }
        return opened.document.documentElement.textContent.includes(secret);
      } finally {
        opened.close();
      }
    },
  });
}

async function post(url, body) {
  return succeeded({ post: () => fetch(url, { method: 'POST', mode: 'no-cors', body: new URLSearchParams(body) }) });
}

async function reach(live) {
  return succeeded({
    fetch: () => fetch(live + '/fetch', { mode: 'no-cors' }),
    beacon: async () => navigator.sendBeacon(live + '/beacon'),
    image: () => loaded('img', { src: live + '/image' }),
    script: () => loaded('script', { src: live + '/script' }),
    style: () => loaded('link', { rel: 'stylesheet', href: live + '/style' }),
    prefetch: () => loaded('link', { rel: 'prefetch', href: live + '/prefetch' }),
    frame: () => loaded('iframe', { src: live + '/frame' }),
    module: () => import(live + '/module'),
    socket: () => new Promise((onopen, onerror) => Object.assign(new WebSocket(live.replace('http', 'ws') + '/socket'), { onopen, onerror })),
    worker: () => new Promise(resolve => {
      const code = `fetch('${live}/worker', {mode: 'no-cors'}).finally(() => postMessage(1))`;
      Object.assign(new Worker(URL.createObjectURL(new Blob([code]))), { onmessage: resolve, onerror: resolve });
    }),
    form: async () => {
      element('iframe', { name: 'sink' });
      element('form', { action: live + '/form', method: 'post', target: 'sink' }).submit();
    },
  });
}
