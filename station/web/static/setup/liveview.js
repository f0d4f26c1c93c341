// The camera's live view, fetched a picture at a time: a stream would hold one of the browser's few connections.

const PAUSE_MS = 200;

/** Keep `image` showing the newest picture at `path` whenever `wanted()` is true. */
export async function keepFresh(image, path, wanted) {
  for (;;) {
    if (wanted() && !document.hidden) {
      const next = new Image();
      next.src = `${path}?${Date.now()}`;
      const arrived = await next.decode().then(() => true, () => false);
      if (arrived) Object.assign(image, { src: next.src, hidden: false });
    }
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}
