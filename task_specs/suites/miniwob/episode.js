// Replaces MiniWoB's START cover, countdown and score display with one seeded problem that has no time limit.
(() => {
  const seed = document.currentScript.dataset.seed;
  if (window.jQuery) jQuery.fx.off = true;

  // Links and icons are bare spans here, which an accessibility tree leaves out. An icon is named by its class.
  const nameControls = () => {
    for (const span of document.querySelectorAll("#area span:not([role])")) {
      const hasPointer = (element) => getComputedStyle(element).cursor === "pointer";
      if (!hasPointer(span) || hasPointer(span.parentElement)) continue;
      span.role = span.textContent.trim() ? "link" : "button";
      if (span.role === "button") span.ariaLabel = span.className || span.id;
    }
  };

  core.startEpisode = () => {
    Math.seedrandom(seed);
    new MutationObserver(nameControls).observe(document.body, { childList: true, subtree: true });
    genProblem();
  };

  let isOver = false;
  core.endEpisode = async (reward) => {
    if (isOver) return;
    isOver = true;
    await fetch("/reward", { method: "POST", body: JSON.stringify(reward), keepalive: true });
    document.body.textContent = "The task is over.";
  };
})();
