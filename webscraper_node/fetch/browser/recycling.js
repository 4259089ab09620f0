// Lists that hold only the rows near the visible part. recycling.py drives the object that this gives.
() => {
    const PLACEHOLDER = /^.{0,10}\bloading\b.{0,30}(\.\.\.|…)$|^loading$/i;
    const ROW_NUMBERS = ['aria-rowindex', 'aria-posinset', 'data-index'];
    const RENDER_MS = 250;  // lists often wait for the scrolling to stop
    const WATCH_MS = 1100;  // long enough for a live ticker to show itself

    const frame = () => new Promise(requestAnimationFrame);
    const wordsOf = (key) => key.match(/[\p{L}\p{N}]+/gu) ?? [];

    // Empty for what is no row: a spacer, or the placeholder of a row that is on its way.
    function keyOf(element) {
        if (element.matches('script, style, template, [aria-busy=true]')) return '';
        const texts = [], walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) texts.push(walker.currentNode.data);
        const text = texts.join(' ').replace(/\s+/g, ' ').trim();
        if (PLACEHOLDER.test(text)) return '';
        const shown = text || (element.querySelector('img') ?? element).getAttribute('src');
        const number = ROW_NUMBERS.map((name) => element.getAttribute(name)).find(Boolean);
        return shown ? [shown, number].join(' ').trim() : '';
    }

    const rowsOf = (list) => [...list.children].map((element) => ({element, key: keyOf(element)})).filter((row) => row.key);

    function boxOf(element) {
        const box = element.getBoundingClientRect(), contents = new Range();
        contents.selectNodeContents(element);
        return box.height ? box : contents.getBoundingClientRect();  // with display: contents it has none
    }

    function paneOf(element) {
        for (; element && element !== document.documentElement; element = element.parentElement) {
            const overflows = element.scrollHeight > element.clientHeight + 1;
            if (overflows && /auto|scroll/.test(getComputedStyle(element).overflowY)) return element;
        }
        return document.scrollingElement;
    }

    const pathTo = (element) => element.parentElement
        ? [...pathTo(element.parentElement), [...element.parentElement.children].indexOf(element)] : [];

    class List {
        constructor(element, earlierCopy) {
            this.original = element;
            this.earlierCopy = earlierCopy;
            this.collected = [];
            this.previous = [];
            this.furthest = 0;  // since its last new row
        }

        // Some lists are built anew for each position.
        get element() {
            if (this.original.isConnected) return this.original;
            return pathTo(this.earlierCopy).reduce((parent, at) => parent?.children[at], document.documentElement);
        }

        // Its rows as a reader sees them, placed within all that the pane scrolls.
        shown() {
            const element = this.element;
            if (!element) return [];
            const pane = this.pane = paneOf(element);
            const origin = (pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top) - pane.scrollTop;
            return rowsOf(element).map((row) => {
                const {top, left, height} = boxOf(row.element);
                return {...row, top: top - origin, left, height};
            })
                .filter((row) => row.height && row.top > -1000)  // spare rows are hidden, or parked far above
                .sort((one, other) => Math.abs(one.top - other.top) > 2 ? one.top - other.top : one.left - other.left);
        }

        // Whether its first rows have gone since the copy was made. A row that only gained words has not.
        hasDroppedRows() {
            const element = this.element;
            if (!element || element.textContent.startsWith(this.earlierCopy.textContent)) return false;
            const earlier = rowsOf(this.earlierCopy), now = rowsOf(element), keys = new Set(now.map((row) => row.key));
            const isGone = ({key}, at) => {
                if (keys.has(key)) return false;
                const words = new Set(wordsOf(now[at]?.key ?? ''));
                return !wordsOf(key).every((word) => words.has(word));
            };
            this.dropped = earlier.filter(isGone);
            this.droppedAt = earlier.indexOf(this.dropped[0]);
            if (this.dropped.length < 2 || this.droppedAt > 1) return false;  // a header row may stay
            const length = earlier.reduce((sum, row) => sum + row.key.length, 0);
            if (earlier.some((row) => row.key.length > 0.8 * length)) return false;  // the list is inside that one
            const shown = this.shown();
            if (!shown.length) return true;  // nothing but placeholders yet
            const [first, last] = [shown[0], shown.at(-1)];
            const isStacked = last.top >= first.top + first.height / 2;
            return isStacked && last.top + last.height - first.top > Math.min(this.pane.clientHeight / 2, 150);
        }

        // Rows may have equal text, so a row is known by its text and its place.
        unseenIn(rows) {
            const previous = this.previous, [first, last] = [previous[0], previous.at(-1)];
            if (!last) return {unseen: rows, hasGap: false};
            const start = first.top - first.height / 2;
            const [before, now] = [previous, rows].map((each) => Map.groupBy(each, (row) => row.key));
            const isUnique = ({key}) => before.get(key)?.length === 1 && now.get(key).length === 1;
            const wasThere = (row, shift, within = row.height / 2) => before.get(row.key)?.some(
                (old) => Math.abs(row.top - shift - old.top) < within && Math.abs(row.left - old.left) < 2);
            const isPinned = (row) => isUnique(row) && (/sticky|fixed/.test(getComputedStyle(row.element).position)
                || [0, -1].some((at) => rows.at(at) === row && previous.at(at).key === row.key));
            const moving = rows.filter((row) => !isPinned(row));

            // All places shift when rows above are removed, or are measured for the first time.
            const fitOf = (shift) => {
                const shared = moving.filter((row) => row.top - shift > start && row.top - shift < last.top + last.height / 2);
                const matches = shared.filter((row) => wasThere(row, shift)).length;
                return {shift, score: 2 * matches - shared.length, isExact: matches && matches === shared.length};
            };
            const shifts = moving.filter((row) => isUnique(row) || row.key === last.key)
                .map((row) => Math.round(row.top - before.get(row.key).at(-1).top));
            const fits = [...new Set([0, ...shifts])].map(fitOf);
            const {shift} = fits[0].isExact ? fits[0] : fits.reduce((best, fit) => fit.score > best.score ? fit : best);

            const unseen = moving.filter((row) => row.top - shift > start
                && !wasThere(row, shift, isUnique(row) ? this.pane.clientHeight / 2 : undefined));
            const gap = unseen.length ? unseen[0].top - shift - last.top - last.height : 0;
            return {unseen, hasGap: gap > Math.max(this.pane.clientHeight / 2, 3 * last.height)};
        }

        // Takes the new rows, and scrolls only so far that the last of them stays in the list.
        async advance() {
            const rows = this.shown(), {unseen, hasGap} = this.unseenIn(rows), pane = this.pane;
            for (const {key, element} of unseen) this.collected.push({key, element: element.cloneNode(true)});
            if (rows.length) this.previous = rows;
            const last = this.previous.at(-1), from = pane.scrollTop;
            const top = last ? Math.max(last.top, last.top + last.height - pane.clientHeight / 2) : 0;
            pane.scrollTo({top: Math.max(top, from), behavior: 'instant'});
            const hasMoved = pane.scrollTop > (unseen.length ? from : this.furthest) + 1;
            this.furthest = Math.max(pane.scrollTop, unseen.length ? 0 : this.furthest);
            const isAtEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
            const text = this.element?.textContent, deadline = performance.now() + RENDER_MS;
            while (hasMoved && this.element?.textContent === text && performance.now() < deadline) await frame();
            await frame();
            const size = unseen.reduce((sum, row) => sum + row.key.length, 0);
            return [hasMoved || unseen.length > 0, isAtEnd, hasGap, size];
        }

        // A feed that removes old rows for good does not show them again at its top.
        putBack() {
            const keys = new Set(this.collected.map((row) => row.key));
            const missing = this.dropped.filter((row) => !keys.has(row.key));
            const rows = this.collected.toSpliced(this.droppedAt, 0, ...missing);
            const whole = this.element.cloneNode();
            for (const row of rows) whole.append(row.element.cloneNode(true));
            this.element.replaceWith(whole);
        }
    }

    let candidates = [];
    const lists = [];
    return {
        remember() {
            const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
            const copies = copy.querySelectorAll('body, body *');
            candidates = [...document.querySelectorAll('body, body *')]
                .flatMap((element, at) => element.childElementCount > 1 ? [new List(element, copies[at])] : []);
        },
        async find() {
            const found = [];
            for (const list of candidates) {
                const isInside = found.some((outer) => outer.earlierCopy.contains(list.earlierCopy));
                if (!isInside && list.hasDroppedRows()) found.push(list);
            }
            const before = found.map((list) => list.shown().map((row) => row.key));
            if (found.length) await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
            lists.push(...found.filter((list, at) => {
                const keys = new Set(list.shown().map((row) => row.key));
                return before[at].every((key) => keys.has(key));
            }));
            return lists.length;
        },
        rewind: (at) => lists[at].pane.scrollTo({top: 0, behavior: 'instant'}),
        advance: (at) => lists[at].advance(),
        putBack: () => lists.forEach((list) => list.putBack()),
    };
}
