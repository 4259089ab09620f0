// Runs before a document's own scripts, and keeps count of the work that they have left for later.
() => {
    // Taken now, as the page may replace them.
    const {setTimeout, requestAnimationFrame, MessageChannel, MutationObserver, Promise, Reflect, stop} = window;
    const {postMessage} = MessagePort.prototype;
    const now = performance.now.bind(performance);

    let events = 0;  // anything that started or ended
    let underWay = 0;
    let isUnknown = false;  // it has started work whose end we cannot see
    let isMoving = false;  // since we last looked, it has animated something or queued a piece of work
    let isStopped = false;
    let wake = () => {};
    const note = (change = 0) => { events++; underWay += change; wake(); };

    // A proxy keeps the function's name, length and properties.
    function wrap(owner, name, apply) {
        if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply});
    }

    const timers = new Set();
    const growthAtLastRun = new WeakMap();  // by callback
    const endless = new WeakSet();  // callbacks that were still waiting to run when an earlier wait ended
    let lastWait, lastCallbacks = [];
    let growth = 0, mostElements = 0, mostCharacters = 0;

    // A page may give up on a request after a while. But our pace and retries delay its answer, and we have a timeout
    // of our own. So a long timer waits for the requests that started together with it.
    const LONG_MS = 1000, TOGETHER_MS = 100;
    const requests = new Set();
    const signalTimers = [];  // a page cannot clear these, so they would be waited for after the answer
    function beginRequest() {
        const request = {at: now()};
        requests.add(request);
        for (const {id, at} of signalTimers.splice(0)) if (request.at - at < TOGETHER_MS) watched.clearTimeout.call(window, id);
        return () => setTimeout(() => requests.delete(request), TOGETHER_MS);  // its body is still to be read
    }
    const limitsRequest = ({at, delay}) =>
        delay >= LONG_MS && [...requests].some((request) => Math.abs(request.at - at) < TOGETHER_MS);
    Object.defineProperty(XMLHttpRequest.prototype, 'timeout', {set() {}});

    function watchTimers(ids, start, cancel, {repeats = false, hasDelay = false} = {}) {
        wrap(window, start, (original, self, [callback, ...rest]) => {
            if (typeof callback !== 'function') {
                const code = String(callback);
                callback = () => (0, eval)(code);
            }
            const delay = hasDelay ? Math.max(rest[0] | 0, 0) : 0;
            const timer = {callback, delay, repeats, at: now(), due: now() + delay};
            const id = original(function run(...values) {
                if (isStopped || !timers.has(timer)) return;
                if (!repeats && limitsRequest(timer)) return setTimeout(() => run.apply(this, values), TOGETHER_MS);
                growthAtLastRun.set(callback, growth);
                timer.due = now() + delay;
                if (!repeats) forget(id);
                return callback.apply(this, values);
            }, ...rest);
            ids.set(id, timer);
            timers.add(timer);
            note();
            return id;
        });
        const forget = (id) => { timers.delete(ids.get(id)); ids.delete(id); note(); };
        wrap(window, cancel, (original, self, [id]) => { forget(id | 0); original(id); });
    }
    const sharedIds = new Map();  // either function clears either kind
    watchTimers(sharedIds, 'setTimeout', 'clearTimeout', {hasDelay: true});
    watchTimers(sharedIds, 'setInterval', 'clearInterval', {hasDelay: true, repeats: true});
    watchTimers(new Map(), 'requestAnimationFrame', 'cancelAnimationFrame');
    const {AbortController, DOMException} = window;
    const watched = {setTimeout: window.setTimeout, clearTimeout: window.clearTimeout};
    wrap(AbortSignal, 'timeout', (original, self, [delay]) => {
        const controller = new AbortController();
        const abort = () => controller.abort(new DOMException('signal timed out', 'TimeoutError'));
        signalTimers.push({id: watched.setTimeout.call(window, abort, Math.min(delay, 1e9)), at: now()});
        return controller.signal;
    });
    // A busy machine is never idle.
    wrap(window, 'requestIdleCallback', (original, self, [callback, options]) =>
        original(callback, {timeout: options?.timeout || 250}));
    watchTimers(new Map(), 'requestIdleCallback', 'cancelIdleCallback');

    const bodies = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'];
    for (const [owner, names] of [
        [window, ['fetch', 'createImageBitmap']],
        [Response.prototype, bodies], [Request.prototype, bodies], [Blob.prototype, bodies],
        [ReadableStreamDefaultReader.prototype, ['read']],
        [HTMLImageElement.prototype, ['decode']],
        [window.Scheduler?.prototype, ['postTask', 'yield']],
    ]) {
        for (const name of names) {
            wrap(owner, name, (...call) => {
                const result = Reflect.apply(...call), end = name === 'fetch' ? beginRequest() : null;
                note(1);
                return result.finally(() => { end?.(); note(-1); });
            });
        }
    }
    wrap(XMLHttpRequest.prototype, 'send', (original, request, values) => {
        Reflect.apply(original, request, values);
        if (request.readyState === XMLHttpRequest.DONE) return;  // it was synchronous
        note(1);
        const end = beginRequest();
        request.addEventListener('loadend', () => { end(); note(-1); }, {once: true});
    });
    wrap(MessagePort.prototype, 'postMessage', (...call) => { isMoving = true; note(); return Reflect.apply(...call); });
    const busyWorkers = new Set();  // each has not answered since it started, or was last asked
    window.Worker = new Proxy(Worker, {construct(...call) {
        const worker = Reflect.construct(...call);
        for (const type of ['message', 'error']) worker.addEventListener(type, () => busyWorkers.delete(worker));
        busyWorkers.add(worker);
        return worker;
    }});
    wrap(Worker.prototype, 'postMessage', (...call) => { busyWorkers.add(call[1]); return Reflect.apply(...call); });
    new MutationObserver(() => { isMoving = true; }).observe(document, {attributeFilter: ['style'], subtree: true});
    for (const type of ['message', 'load', 'hashchange', 'popstate']) addEventListener(type, () => note());

    for (const [owner, names] of [
        [window, `Worker SharedWorker WebAssembly WebSocket EventSource BroadcastChannel RTCPeerConnection FileReader
            FontFace Audio AudioContext OfflineAudioContext OffscreenCanvas indexedDB caches cookieStore
            PerformanceObserver DecompressionStream CompressionStream`],
        [Navigator.prototype, `locks storage permissions geolocation serviceWorker mediaDevices credentials gpu
            getBattery userAgentData`],
        [ReadableStream.prototype, 'pipeTo pipeThrough values tee'],
        [History.prototype, 'back forward go'],
        [HTMLFormElement.prototype, 'submit requestSubmit'],
        [HTMLCanvasElement.prototype, 'toBlob'],
        [Document.prototype, 'fonts open startViewTransition'],
        [Crypto.prototype, 'subtle'],
    ]) {
        for (const name of names.split(/\s+/)) noteUseOf(owner, name);
    }
    noteUseOf(ReadableStream.prototype, Symbol.asyncIterator);

    function noteUseOf(owner, name) {
        const original = Object.getOwnPropertyDescriptor(owner, name);
        if (!original) return;
        const used = (self) => { isUnknown = true; Object.defineProperty(owner, name, original); return self; };
        Object.defineProperty(owner, name, {
            get() { return used(this)[name]; },
            set(value) { used(this)[name] = value; },
        });
    }

    // Until the load event, that event itself waits for such elements.
    const LOADS = 'script, link, object, embed, meta[http-equiv]';
    addEventListener('load', () => new MutationObserver((records) => {
        isUnknown ||= records.some((record) => [...record.addedNodes]
            .some((node) => node.matches?.(LOADS) || node.querySelector?.(LOADS)));
    }).observe(document, {childList: true, subtree: true}), {once: true});
    window.navigation?.addEventListener('navigate', (event) => { isUnknown ||= !event.destination.sameDocument; });

    const silence = (event) => isStopped && event.stopImmediatePropagation();
    for (const type of ['beforeunload', 'pageswap', 'pagehide', 'visibilitychange', 'unload']) addEventListener(type, silence, true);
    window.navigation?.addEventListener('navigate', silence, true);

    if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = async () => {};

    function msToNext(isWanted) {
        let due = Infinity;
        for (const timer of timers) if (timer.due < due && isWanted(timer)) due = timer.due;
        return due - now();
    }

    const animations = () => document.getAnimations().filter((animation) => animation.playState === 'running');
    const msLeftOf = (animation) => animation.effect.getComputedTiming().endTime - animation.currentTime || Infinity;

    const isBusy = (withinMs) => isUnknown || underWay > 0 || document.readyState !== 'complete' || window.length > 0
        || msToNext(() => true) <= withinMs || animations().length > 0;

    // Observers report after a frame is drawn, and frameworks queue their work as messages.
    async function letQueuesRun() {
        await new Promise((resolve) => requestAnimationFrame(resolve));
        const {port1, port2} = new MessageChannel();
        await new Promise((resolve) => { port1.onmessage = resolve; postMessage.call(port2, 0); });
        port1.close();
        await new Promise((resolve) => setTimeout(resolve));
    }

    let eventsWhenIdle = -1;
    return {
        // Timers that are due later than `withinMs` do not count.
        async untilIdle(withinMs, mostMs) {
            let isOver = false;
            setTimeout(() => { isOver = true; wake(); }, mostMs);
            while (!isOver) {
                if (isBusy(withinMs)) {
                    await new Promise((resolve) => { wake = resolve; });
                    await new Promise((resolve) => setTimeout(resolve));
                    continue;
                }
                const before = events;
                await letQueuesRun();
                if (events === before) return void (eventsWhenIdle = events);
            }
        },
        isIdle: (withinMs) => eventsWhenIdle === events && !isBusy(withinMs),
        // Stops its timers, and what it would do on leaving. True if nothing else is left that could run its scripts.
        stop() {
            isStopped = true;
            const isOver = !isBusy(-Infinity);
            stop();  // also a refresh that is due later
            return isOver;
        },
        isStopped: () => isStopped,
        hasTimers: () => timers.size > 0,
        // Until the next one that is set for later than `leastMs`, runs once, and has not outlasted an earlier wait.
        msToSlowTimer: (leastMs) => Math.min(1e9, msToNext(({callback, delay, repeats}) =>
            delay > leastMs && !repeats && !endless.has(callback) && !growthAtLastRun.has(callback))),
        // Until the next thing that may add to the page. `wait` differs for the load and for each step.
        // A timer that outlasted an earlier wait counts only while the page grows, so it does not slow every step.
        msToNextWork(wait, elements, characters) {
            if (wait !== lastWait) for (const callback of lastCallbacks) endless.add(callback);
            [lastWait, lastCallbacks] = [wait, [...timers].map((timer) => timer.callback)];
            const wasMoving = isMoving;
            isMoving = false;
            if (elements > mostElements || characters > mostCharacters) growth++;
            [mostElements, mostCharacters] = [Math.max(elements, mostElements), Math.max(characters, mostCharacters)];
            if (wasMoving || underWay || busyWorkers.size) return 0;
            const timer = msToNext(({callback}) => !endless.has(callback) || growthAtLastRun.get(callback) !== growth);
            return Math.min(timer, ...animations().map(msLeftOf), 1e9);
        },
    };
}
