// The dialog that asks for a reason. There is one, outside every live part, and it takes a copy of its action when it
// opens: the server then judges what the viewer saw, however the page behind has moved since.

import { showFailure } from "./messages.js";

/**
 * @typedef {object} Question as ui.Action writes it
 * @property {string} url
 * @property {string} fields hidden fields, as a query string
 * @property {string} title
 * @property {string} text
 * @property {string} confirm
 * @property {boolean} danger
 * @property {boolean} optional whether the reason may be left out
 * @property {string} picked the name of the tick boxes whose values go along
 */

/** @param {string} name */
const boxes = (name) => /** @type {HTMLInputElement[]} */ ([...document.getElementsByName(name)]);

/** @param {Question} question */
function ask(question) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("reason-dialog"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const part = (/** @type {string} */ name) => /** @type {HTMLElement} */ (form.querySelector(`[data-part=${name}]`));

  const fields = new URLSearchParams(question.fields);
  const picked = question.picked ? boxes(question.picked).filter((box) => box.checked) : [];
  if (question.picked && picked.length === 0) return showFailure("Tick at least one row first.");
  for (const box of picked) fields.append(box.name, box.value);

  form.reset();
  form.setAttribute("action", question.url);
  htmx.process(form);
  form.querySelector(".form-error")?.replaceChildren();
  part("fields").replaceChildren(...[...fields].map(([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
  part("title").textContent = question.title;
  part("text").textContent = (picked.length > 0 ? `${picked.length} selected. ` : "") + question.text;
  part("confirm").textContent = question.confirm;
  part("confirm").className = question.danger ? "button danger" : "button primary";
  part("optional").hidden = !question.optional;
  part("reason").toggleAttribute("required", !question.optional);
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const question = target.closest("[data-question]")?.getAttribute("data-question");
  if (question) ask(JSON.parse(question));
  target.closest("[data-close-dialog]")?.closest("dialog")?.close();
  if (target instanceof HTMLInputElement && target.dataset.pickAll) {
    for (const box of boxes(target.dataset.pickAll)) box.checked = target.checked;
  }
});
