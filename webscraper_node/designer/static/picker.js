// Reaches into the frame that shows a page. The frame itself may run no script.
const picker = {
  style: `
    * { cursor: crosshair !important }
    html, body { display: block !important; visibility: visible !important; opacity: 1 !important }
    html { overflow: auto !important }
    [data-mark~=row] { outline: 2px dashed #d97706 !important; outline-offset: -1px }
    [data-mark~=kept] { outline: 2px solid #16a34a !important; outline-offset: -1px; background-color: #16a34a14 !important }
    [data-mark~=dropped] { outline: 2px solid #dc2626 !important; outline-offset: -1px; opacity: .45 !important }
    [data-mark~=match] { outline: 2px solid #4f46e5 !important; outline-offset: -1px; background-color: #4f46e526 !important }
    [data-cursor] { box-shadow: 0 0 0 3px #818cf8 !important }`,

  attach(frame) {
    const page = frame.contentDocument;
    page.head.append(Object.assign(page.createElement("style"), { textContent: picker.style }));
    let cursor = null;
    const moveTo = (element) => {
      if (!element?.dataset?.n) return;
      cursor?.removeAttribute("data-cursor");
      (cursor = element).setAttribute("data-cursor", "");
    };
    const pick = () => cursor && frame.dispatchEvent(new CustomEvent("pick", { detail: cursor.dataset.n }));
    const hasOwnContent = (element) =>
      element.checkVisibility() &&
      (element.tagName === "IMG" || [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
    const step = (by) => {
      const stops = [...page.body.querySelectorAll("*")].filter((each) => each === cursor || hasOwnContent(each));
      return stops[stops.indexOf(cursor) + by];
    };
    const moves = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      ArrowLeft: () => cursor !== page.body && cursor?.parentElement,
      ArrowRight: () => cursor?.firstElementChild,
    };
    // The page is one stop for Tab, however many links it has.
    for (const element of page.querySelectorAll("a, button, input, select, textarea, summary, [tabindex]")) element.tabIndex = -1;
    // A link may cover a whole card. What is meant is the text or the picture under it.
    const under = ({ clientX: x, clientY: y, target }) => {
      const isHit = (node) => {
        const range = page.createRange();
        range.selectNode(node);
        return [...range.getClientRects()].some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
      };
      const showsHere = (element) =>
        element.tagName === "IMG" || [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim() && isHit(node));
      const layers = page.elementsFromPoint(x, y);
      return layers.find(showsHere) ?? layers.find((element) => element.innerText?.trim()) ?? target;
    };
    page.addEventListener("mousemove", (event) => moveTo(under(event)));
    page.addEventListener("auxclick", (event) => event.preventDefault(), true);
    page.addEventListener("click", (event) => {
      event.preventDefault();
      moveTo(under(event));
      pick();
    }, true);
    page.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey) return designer.shortcut(event);
      if (event.key !== "Enter" && !moves[event.key]) return;
      event.preventDefault();
      if (event.key === "Enter") return pick();
      moveTo(moves[event.key]());
      cursor?.scrollIntoView({ block: "nearest" });
    });
  },

  mark(frame, marks) {
    const elements = frame?.contentDocument?.querySelectorAll("[data-n]") ?? [];
    const sets = Object.entries(marks).map(([name, numbers]) => [name, new Set(numbers)]);
    for (const element of elements) {
      const names = sets.filter(([, numbers]) => numbers.has(Number(element.dataset.n))).map(([name]) => name);
      if (names.length) element.dataset.mark = names.join(" ");
      else delete element.dataset.mark;
    }
    // A page opens at its rows, which may be far below its menus.
    const first = frame?.contentDocument?.querySelector("[data-mark~=row]");
    if (first && !frame.contentDocument.querySelector("[data-cursor]") && !frame.contentWindow.scrollY) {
      const { top, bottom } = first.getBoundingClientRect();
      if (bottom > frame.clientHeight) frame.contentWindow.scrollTo({ top: top - 16, behavior: "instant" });
    }
  },
};
