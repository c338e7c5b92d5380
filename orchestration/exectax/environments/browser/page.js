// Runs in every page before the page's own scripts, and defines how the harness reads it.
(() => {
  const MAX_DELAY_MS = 1000;
  const { setTimeout: later, clearTimeout: cancel } = window;

  // Short timers (a debounce, a reveal) belong to the action that set them. Timers set by timers are a page's pulse.
  const pending = new Set();
  let isInTimer = false;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return later(callback, delay, ...rest);
    const id = later(() => {
      pending.delete(id);
      isInTimer = true;
      try {
        callback.apply(window, rest);
      } finally {
        isInTimer = false;
      }
    }, delay);
    if (!isInTimer && !(delay > MAX_DELAY_MS)) pending.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    pending.delete(id);
    cancel(id);
  };

  // The accessibility tree has no role for these; the cursor is how it tells that they can be clicked.
  const clickable = new CSSStyleSheet();
  clickable.replaceSync(`
    :where(summary, [onclick]:not(body)) { cursor: pointer }
    :where(span[onclick]:not([hidden])) { display: inline-block }`);
  document.adoptedStyleSheets.push(clickable);

  // Graders read the site's own text: without what a condition adds, and with what it hides.
  const ownText = () => {
    const clutter = document.querySelector("style[data-injected]");
    if (!clutter) return document.body?.innerText ?? "";
    const rules = clutter.textContent;
    clutter.textContent = "[data-injected] { display: none !important }";
    const text = document.body.innerText;
    clutter.textContent = rules;
    return text;
  };

  const read = async () => {
    const deadline = performance.now() + 2 * MAX_DELAY_MS;
    let mustWait = !matchMedia("(scripting: none)").matches; // In a sandboxed page no timer would ever fire.
    while (mustWait) {
      await new Promise((resume) => later(resume, pending.size ? 10 : 0));
      mustWait = pending.size && performance.now() < deadline;
    }
    const isModal = !!document.querySelector("dialog:modal");
    return { title: document.title, text: ownText(), hasBody: !!document.body, isModal };
  };
  Object.defineProperty(window, "__exectaxRead", { value: read });
})();
