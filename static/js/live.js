// Keeps a page's live parts fresh. One request asks the page's own address for all of them, and each is morphed in
// place rather than replaced, which keeps focus, selection and scroll.

import { showConnection } from "./messages.js";

const patience = 15000;

// Rows hold still for this long after the pointer moves over them, so that the one aimed at is the one clicked.
const aimingTime = 1200;

let aimedAt = -Infinity;
let timer = 0;
/** @type {AbortController | undefined} */
let inFlight;

const liveParts = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-live]")]);

function stop() {
  clearTimeout(timer);
  inFlight?.abort();
}

function schedule() {
  stop();
  const intervals = liveParts().map((part) => Number(part.dataset.live));
  if (intervals.length > 0 && !document.hidden) timer = setTimeout(poll, Math.min(...intervals));
}

async function poll() {
  stop();
  const parts = liveParts();
  if (parts.length === 0) return;
  const { signal } = (inFlight = new AbortController());
  try {
    const answer = await fetch(parts[0].dataset.liveUrl ?? "", {
      headers: { "Hookledger-Live": parts.map((part) => part.id).join(" ") },
      signal: AbortSignal.any([signal, AbortSignal.timeout(patience)]),
    });
    const fresh = answer.ok && answer.headers.get("Hookledger-Answer") === "live";
    if (fresh) update(await answer.text());
    showConnection(fresh ? null : answer.status === 401 ? "expired" : answer.status === 403 ? "refused" : "lost");
  } catch {
    if (signal.aborted) return;
    showConnection("lost");
  }
  schedule();
}

/** @param {string} html */
function update(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const fresh of [...template.content.children]) {
    const part = document.getElementById(fresh.id);
    if (!part || (performance.now() - aimedAt < aimingTime && part.querySelector("tbody:hover"))) continue;
    Idiomorph.morph(part, fresh, { callbacks: { beforeAttributeUpdated: belongsToServer } });
    htmx.process(part);
  }
}

/**
 * What the viewer has opened, ticked or typed is theirs.
 * @param {string} attribute
 * @param {Element} element
 */
function belongsToServer(attribute, element) {
  if (["open", "checked", "selected", "data-copied"].includes(attribute)) return false;
  return attribute !== "value" || !element.matches("textarea, input:not([type=hidden], [type=checkbox], [type=radio])");
}

document.addEventListener("pointermove", () => (aimedAt = performance.now()));
document.addEventListener("visibilitychange", () => (document.hidden ? stop() : poll()));
document.addEventListener("htmx:afterSettle", schedule);
schedule();
