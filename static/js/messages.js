// What the page says outside its content: toasts, and the state of the connection.

const toastLifetime = 8000;

/**
 * Shows one of the connection's messages, or none.
 * @param {"lost" | "expired" | "refused" | null} state
 */
export function showConnection(state) {
  for (const message of document.querySelectorAll("[data-connection]")) {
    if (message instanceof HTMLElement) message.hidden = message.dataset.connection !== state;
  }
}

/**
 * Shows a failure that belongs to no form. It stays until it is closed.
 * @param {string} text
 */
export function showFailure(text) {
  const template = document.querySelector("#failure-toast");
  if (!(template instanceof HTMLTemplateElement)) return;
  const toast = document.importNode(template.content, true);
  toast.querySelector("span")?.append(text);
  document.querySelector(".toasts")?.replaceChildren(toast);
}

/**
 * Tells a screen reader what has just happened.
 * @param {string} text
 */
export function announce(text) {
  document.querySelector("#announcer")?.replaceChildren(text);
}

function fadeToasts() {
  for (const toast of document.querySelectorAll(".toast.good")) {
    announce(toast.textContent ?? "");
    setTimeout(() => toast.matches(":hover, :focus-within") || toast.remove(), toastLifetime);
  }
}

document.addEventListener("htmx:afterSettle", fadeToasts);
fadeToasts();

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element) target.closest("[data-close-toast]")?.closest(".toast")?.remove();
});
