// The service worker, which lets a second visit work without a network. The build puts two lists
// before this text: FILES, each file of the site with its hash, and AHEAD, those that the app and the
// editor need. The others are kept when first used. A copy has all of AHEAD from one build, or is
// not used.

/* global FILES, AHEAD */
const SCOPE = self.registration.scope;
const PREFIX = `flatout ${SCOPE} `;
const COPY = PREFIX + FILES["index.html"];
const AT_ONCE = 6;

async function keepCopy() {
  const cache = await caches.open(COPY);
  const left = [...AHEAD];
  async function keepSome() {
    while (left.length > 0) {
      const path = left.pop();
      const integrity = FILES[path];
      // The browser's own copy may be of an earlier build.
      const response = await fetch(path, { integrity }).catch(() =>
        fetch(path, { integrity, cache: "reload" }),
      );
      await cache.put(path, response);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, keepSome));
  await self.skipWaiting();
}

async function dropOtherCopies() {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== COPY);
  await Promise.all(others.map((name) => caches.delete(name)));
}

const kept = (path) =>
  caches.match(path, { cacheName: COPY, ignoreSearch: true, ignoreVary: true });

async function keepOnUse(path) {
  // Without a copy the host has another build, whose files need not have these hashes.
  if (!(await caches.has(COPY))) return fetch(path);
  const response = await fetch(path, { integrity: FILES[path] });
  // A full disk must not cost the reader the file.
  await (await caches.open(COPY)).put(path, response.clone()).catch(() => {});
  return response;
}

/** From the network when there is one. If that has another build, this copy is of no more use. */
async function page(request, path) {
  const [fresh, own] = await Promise.all([fetch(request).catch(() => null), kept(path)]);
  if (!fresh?.ok) return own ?? fresh ?? Response.error();
  const hash = await crypto.subtle.digest("SHA-256", await fresh.clone().arrayBuffer());
  const isOurs = FILES[path] === `sha256-${btoa(String.fromCharCode(...new Uint8Array(hash)))}`;
  if (!isOurs) await caches.delete(COPY);
  else if (!own && (await caches.has(COPY))) {
    await (await caches.open(COPY)).put(path, fresh.clone()).catch(() => {});
  }
  return fresh;
}

self.addEventListener("install", (event) => event.waitUntil(keepCopy()));
self.addEventListener("activate", (event) => event.waitUntil(dropOtherCopies()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0].slice(SCOPE.length) || "index.html";
  if (request.method !== "GET" || !request.url.startsWith(SCOPE) || !(path in FILES)) return;
  const fresh = () => (AHEAD.includes(path) ? fetch(request) : keepOnUse(path));
  if (path.endsWith(".html")) event.respondWith(page(request, path));
  else event.respondWith(kept(path).then((response) => response ?? fresh()));
});
