// Tells the server the viewer's time zone, so that times are drawn once, on the server, and typed ones mean the same.

const { zone: drawnIn, cookiePath } = document.documentElement.dataset;
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const cookie = `hookledger_zone=${zone}`;
const isSet = () => document.cookie.split("; ").includes(cookie);

if (!isSet()) {
  document.cookie = `${cookie}; path=${cookiePath}; max-age=31536000; samesite=lax${location.protocol === "https:" ? "; secure" : ""}`;
  // Only on the visit that sets the cookie, so that a zone which the server does not know cannot start a loop.
  if (drawnIn && drawnIn !== zone && isSet()) {
    document.documentElement.classList.add("loading");
    location.reload();
  }
}
