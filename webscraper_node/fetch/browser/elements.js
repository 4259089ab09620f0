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

    return {shadowRoots, find, click, shownFrames: []};
}
