(function timeline({lanes, names, details, kinds, from, to, leftOut, shortest}) {
    const ROW = 18, AXIS = 22, GAP = 5, MAX_DEPTH = 24, NARROWEST_NANOS = 200;
    // Browsers draw nothing on a canvas much taller than this.
    const MAX_HEIGHT = 7000;
    const STYLES = {
        step: ['step', '#b9c2cc'],
        annotation: ['annotation', '#d9c9a3'],
        operation: ['operation', '#9fd0b4'],
        call: ['launch', '#f0c36d'],
        wait: ['wait', '#f0a59b'],
        compute: ['kernel', '#8fbff0'],
        communication: ['communication', '#d3a6e8'],
        memory: ['copy', '#f2b0d0'],
        background: ['beside the steps', '#c9c3ee'],
        other: ['other', '#d5d9dd'],
    };
    const canvas = byId('timeline'), pen = canvas.getContext('2d');
    const rows = [], headings = [], usedKinds = new Set();
    let height = AXIS, end = from + 1, hiddenLanes = 0;

    /** Splits a lane into rows of slices that do not overlap, so that each row can be searched by time. */
    function layOut(lane) {
        const depths = [], ends = [];
        for (let i = 0; i < lane.slices.length; i += 5) {
            const [start, length, name, detail, kind] = lane.slices.slice(i, i + 5);
            while (ends.length && ends.at(-1) <= start) ends.pop();
            if (ends.length < MAX_DEPTH) {
                (depths[ends.length] ??= []).push({start, end: start + length, name, detail, kind: kinds[kind]});
                ends.push(start + length);
                usedKinds.add(kinds[kind]);
                end = Math.max(end, Math.min(to, start + length));
            }
        }
        headings.push({text: lane.name, y: height});
        depths.forEach((slices, depth) => rows.push({slices, y: height + depth * ROW}));
        height += depths.length * ROW + GAP;
    }

    const byNumber = (a, b) => a.tid.localeCompare(b.tid, 'en', {numeric: true});
    for (const pid of new Set(lanes.map(lane => lane.pid))) {
        lanes.filter(lane => lane.pid === pid).sort(byNumber).forEach((lane, index) => {
            if (height > MAX_HEIGHT) return hiddenLanes++;
            if (index === 0) {
                headings.push({text: lane.process, y: height, process: true});
                height += ROW + 2;
            }
            layOut(lane);
        });
    }

    let left = from, right = end;
    const labelWidth = () => Math.min(190, canvas.clientWidth / 4);
    const plotWidth = () => canvas.clientWidth - labelWidth();
    const toX = nanos => labelWidth() + (nanos - left) / (right - left) * plotWidth();
    const toNanos = x => left + (x - labelWidth()) / plotWidth() * (right - left);

    function firstEndingAfter(slices, nanos) {
        let low = 0, high = slices.length;
        while (low < high) {
            const middle = (low + high) >> 1;
            if (slices[middle].end < nanos)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    function write(text, x, y, room) {
        let shown = text.slice(0, Math.floor(room / 4));
        while (shown && pen.measureText(shown).width > room) shown = shown.slice(0, -1);
        pen.fillText(shown, x, y + ROW / 2);
    }

    function drawAxis(colour) {
        const rough = (right - left) / plotWidth() * 130, power = 10 ** Math.floor(Math.log10(rough));
        const tick = Math.max(1, power * [1, 2, 5, 10].find(multiple => multiple * power >= rough));
        for (let i = 0, nanos = Math.ceil(left / tick) * tick; nanos <= right && i < 100; i++, nanos += tick) {
            pen.fillStyle = colour('rule');
            pen.fillRect(Math.round(toX(nanos)), 0, 1, height);
            pen.fillStyle = colour('faint');
            write(formatTime(nanos, tick), toX(nanos) + 4, 2, 125);
        }
    }

    function drawRow({slices, y}, origin, width) {
        const scale = (width - origin) / (right - left);
        for (let i = firstEndingAfter(slices, left); i < slices.length && slices[i].start <= right; i++) {
            const slice = slices[i];
            const x = origin + Math.max(0, slice.start - left) * scale;
            const length = Math.min(width, origin + (slice.end - left) * scale) - x;
            // A crowd of tiny slices must look as faint as it is short, and a lone one must still show.
            const alone = (slice.start - (slices[i - 1]?.end ?? -Infinity)) * scale > 3;
            const drawn = length > 4 ? length - 0.6 : Math.max(length, alone ? 0.6 : 0);
            pen.fillStyle = STYLES[slice.kind][1];
            pen.fillRect(x, y, drawn, ROW - 1);
            if (length > 28) {
                pen.fillStyle = '#14181d';
                write(names[slice.name], x + 3, y, length - 6);
            }
        }
    }

    function draw() {
        const theme = getComputedStyle(document.documentElement), colour = name => theme.getPropertyValue(`--${name}`);
        const width = canvas.clientWidth, density = Math.min(2, devicePixelRatio);
        canvas.style.height = `${height}px`;
        canvas.width = width * density;
        canvas.height = height * density;
        pen.scale(density, density);
        pen.textBaseline = 'middle';
        pen.font = '12px system-ui, sans-serif';
        drawAxis(colour);
        rows.forEach(row => drawRow(row, labelWidth(), width));
        for (const {text, y, process} of headings) {
            pen.fillStyle = colour('band');
            if (process) pen.fillRect(0, y, width, ROW);
            pen.fillStyle = colour(process ? 'ink' : 'faint');
            write(text, process ? 6 : 14, y, process ? width : labelWidth() - 18);
        }
        const resolution = (right - left) / 100;
        byId('range').textContent = `${formatTime(right - left)}, from ${formatTime(left, resolution)}`;
    }

    function show(start, length) {
        const span = Math.min(Math.max(length, NARROWEST_NANOS), end - from);
        left = Math.min(Math.max(start, from), end - span);
        right = left + span;
        draw();
    }

    function zoom(factor, around = (left + right) / 2) {
        const span = Math.max((right - left) * factor, NARROWEST_NANOS);
        show(around - (around - left) * span / (right - left), span);
    }

    const move = share => show(left + share * (right - left), right - left);

    function sliceAt({offsetX, offsetY}) {
        const row = rows.find(({y}) => offsetY >= y && offsetY < y + ROW);
        if (!row || offsetX < labelWidth()) return undefined;
        const under = row.slices[firstEndingAfter(row.slices, toNanos(offsetX))];
        if (under && under.start <= toNanos(offsetX)) return under;
        const near = row.slices[firstEndingAfter(row.slices, toNanos(offsetX - 2))];
        return near && near.start <= toNanos(offsetX + 2) ? near : undefined;
    }

    let drag;
    canvas.onpointerdown = event => {
        drag = {x: event.clientX, left, moved: false};
        canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
        if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) {
            show(drag.left - (event.clientX - drag.x) / plotWidth() * (right - left), right - left);
        }
        const slice = drag?.moved ? undefined : sliceAt(event);
        const lines = slice ? [names[slice.name], formatTime(slice.end - slice.start), details[slice.detail]] : [];
        showTip(event, lines.filter(Boolean).join('\n'));
    };
    canvas.onpointerup = event => {
        const slice = drag && !drag.moved && sliceAt(event);
        if (slice) show(slice.start - (slice.end - slice.start) * 0.05, (slice.end - slice.start) * 1.1);
        drag = undefined;
    };
    canvas.onpointercancel = canvas.onpointerleave = event => {
        drag = undefined;
        showTip(event, '');
    };
    canvas.addEventListener('wheel', event => {
        // A plain turn of the wheel must still scroll the page.
        if (event.ctrlKey || event.metaKey) {
            zoom(Math.exp(Math.max(-100, Math.min(100, event.deltaY)) / 150), toNanos(event.offsetX));
        } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            move(event.deltaX / plotWidth());
        } else {
            return;
        }
        event.preventDefault();
    }, {passive: false});
    const keys = {w: () => zoom(0.5), s: () => zoom(2), a: () => move(-0.25), d: () => move(0.25)};
    addEventListener('keydown', event => event.ctrlKey || event.metaKey || keys[event.key.toLowerCase()]?.());
    byId('zoom-in').onclick = keys.w;
    byId('zoom-out').onclick = keys.s;
    byId('zoom-all').onclick = () => show(from, end - from);
    addEventListener('resize', draw);
    matchMedia('(prefers-color-scheme: dark)').onchange = draw;

    for (const kind of kinds.filter(kind => usedKinds.has(kind))) {
        const entry = append(byId('legend'), 'span');
        append(entry, 'i').style.background = STYLES[kind][1];
        entry.append(STYLES[kind][0], ' ');
    }
    byId('left-out').textContent = [
        leftOut &&
            `${leftOut.toLocaleString('en')} slices of up to ${formatTime(shortest)} are left out here, ` +
                'but not from the tables. To see them, make a report of a shorter stretch with --from and --to.',
        hiddenLanes && `${hiddenLanes} more lanes do not fit.`,
    ].filter(Boolean).join(' ');
    draw();
})(data.timeline);
