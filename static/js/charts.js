// A chart is one stop for Tab. Within it, the arrow keys move from step to step.

document.addEventListener("keydown", (event) => {
  const step = event.target;
  if (!(step instanceof Element) || !step.matches(".plot-steps > a") || event.altKey || event.metaKey) return;
  const next = { ArrowLeft: step.previousElementSibling, ArrowRight: step.nextElementSibling }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
});
