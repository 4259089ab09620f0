// Finding elements, also in open shadow roots.
() => {
    const {Map, Node} = window;  // the page may use these names for its own

    function shadowRoots(node = document, roots = []) {
        for (const {shadowRoot} of node.querySelectorAll('*')) {
            if (!shadowRoot) continue;
            roots.push(shadowRoot);
            shadowRoots(shadowRoot, roots);
        }
        return roots;
    }

    // A selector cannot cross into a shadow root, so it is tried on a copy that has none.
    function findAcrossRoots(css) {
        const inert = document.implementation.createHTMLDocument(), originals = new Map();
        const copyOf = (element) => {
            const copy = inert.importNode(element);
            originals.set(copy, element);
            for (const child of [...element.shadowRoot?.childNodes ?? [], ...element.childNodes]) {
                copy.append(child.nodeType === Node.ELEMENT_NODE ? copyOf(child) : inert.importNode(child));
            }
            return copy;
        };
        inert.documentElement.replaceWith(copyOf(document.documentElement));
        return [...inert.querySelectorAll(css)].map((copy) => originals.get(copy));
    }

    function find(selector, isXPath) {
        if (!isXPath) return shadowRoots().length ? findAcrossRoots(selector) : [...document.querySelectorAll(selector)];
        const found = document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
        return [...Array(found.snapshotLength)].map((_, at) => found.snapshotItem(at))
            .map((node) => node.nodeType === Node.ELEMENT_NODE ? node : node.ownerElement ?? node.parentElement);
    }

    function isVisible(element) {
        if (getComputedStyle(element).display === 'contents') return [...element.children].some(isVisible);
        const {width, height} = element.getBoundingClientRect();
        return width > 0 && height > 0 && element.checkVisibility({visibilityProperty: true});
    }

    // As an event, since a cookie banner on top would take a real click.
    function click(selector, isXPath) {
        const button = find(selector, isXPath).find(isVisible);
        if (!button || button.closest('button:disabled, input:disabled, [aria-disabled=true]')) return false;
        button.dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true, composed: true}));
        return true;
    }

    const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]),
        [class*=spinner i], [class*=skeleton i], [class*=shimmer i], [class*=loader i], [class~=loading]`;
    const GAPS = ':is(main, tbody, #root, #app, #__next):not(:has(*))';
    const SMALL_GAPS = ':is(table, ul, div[id], section[id]):not(:has(*))';
    const MENUS = 'nav, header, footer, aside', FEW_LINES = 200;

    // 'only' if it has a sign of loading and little else; 'part' if it has such a sign, or an empty place for content.
    function loadingState(text) {
        const all = (css) => [...document.querySelectorAll(css)];
        const isEmpty = (element) => !element.textContent.trim();
        const menus = all(MENUS).filter((menu) => !menu.parentElement.closest(MENUS));
        const isShort = menus.reduce((size, menu) => size - (menu.innerText?.length ?? 0), text.length) <= FEW_LINES;
        const isLink = (line) => all('a, button').some((link) => line.endsWith(link.textContent.trim() || '\n'));
        const hasSign = (text.match(/^.{2,30}(\.\.\.|…)$/gm) ?? []).slice(0, 5).some((line) => !isLink(line))
            || all(SPINNERS).some((each) => isEmpty(each) && !each.matches('img, :has(img)') && isVisible(each));
        if (hasSign) return isShort ? 'only' : 'part';
        const isGap = (each) => isEmpty(each) && each.checkVisibility();
        return all(isShort ? `${GAPS}, ${SMALL_GAPS}` : GAPS).some(isGap) ? 'part' : '';
    }

    return {shadowRoots, find, click, loadingState, shownFrames: []};
}
