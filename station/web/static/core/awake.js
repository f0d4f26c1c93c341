/** Keep the screen lit while this page is shown. Browsers allow it only on loopback or HTTPS. */
export function stayAwake() {
  const ask = () => navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", ask);
  addEventListener("click", ask, { once: true }); // Safari may want a tap first
  ask();
}
