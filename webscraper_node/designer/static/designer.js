// What has to happen in the browser itself: shortcuts, the colour scheme and the warning before leaving.
const designer = {
  mayLeave: false,

  reload() {
    designer.mayLeave = true;
    location.reload();
  },

  toggleDark() {
    localStorage.dark = !Quasar.Dark.isActive;
    Quasar.Dark.toggle();
  },

  showFirstMistake() {
    const setting = document.querySelector(".form .invalid, .form .banner.bad");
    setting?.scrollIntoView({ block: "center" });
    setting?.querySelector("input:not([type=file]), textarea, button, [contenteditable]")?.focus();
  },

  reveal(dotted) {
    setTimeout(() => document.querySelector(`[data-setting="${dotted}"]`)?.scrollIntoView({ block: "center", behavior: "smooth" }), 100);
  },

  shortcut(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    const keys = `Control+${event.shiftKey ? "Shift+" : ""}${event.key.length > 1 ? event.key : event.key.toUpperCase()}`;
    const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(keys)}"]`);
    const isTyping = event.target.closest?.("input, textarea, [contenteditable]");
    if (!button || (keys === "Control+Z" && isTyping)) return;
    // A word that is still being typed into a list of chips belongs to what is saved or previewed.
    designer.keepWord(event.target);
    event.preventDefault();
    event.stopPropagation();
    setTimeout(() => button.click());
  },

  keepWord(input) {
    if (input.value && input.matches?.(".q-select--with-chips input")) {
      input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true }));
    }
  },
};

addEventListener("keydown", designer.shortcut, true);

addEventListener("load", () => "dark" in localStorage && Quasar.Dark.set(localStorage.dark === "true"));

addEventListener("beforeunload", (event) => {
  if (!designer.mayLeave && document.querySelector("[data-unsaved]")) event.preventDefault();
});

// A link in scraped text opens beside the designer, and learns nothing of it.
addEventListener("click", (event) => {
  const link = event.target.closest?.(".prose a");
  if (link) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
});

// Typing replaces a masked password whole.
addEventListener("focusin", ({ target }) => target.value === "***" && setTimeout(() => target.select()));

// In a code editor, Tab moves on as it does everywhere else.
addEventListener("keydown", (event) => {
  if (event.key === "Tab" && event.target.closest?.(".cm-editor")) event.stopPropagation();
}, true);

// A word that was typed into a list of chips is kept when the focus leaves, as if Enter had been pressed.
addEventListener("blur", (event) => designer.keepWord(event.target), true);
