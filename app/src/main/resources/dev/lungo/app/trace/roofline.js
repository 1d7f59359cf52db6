(function roofline({tables, bandwidth, peaks}) {
    const LEFT = 64, RIGHT = 1085, TOP = 12, BOTTOM = 296, LABELLED = 8;
    const columns = tables.find(table => table.key === 'kernels')?.columns ?? [];
    const column = key => columns.find(each => each.key === key);
    const kernels =
        (column('gop_per_s')?.values ?? [])
            .map((speed, row) => ({
                     row,
                     speed,
                     intensity: speed / column('gb_per_s')?.values[row],
                     share: column('share').values[row]
                 }))
            .filter(kernel => kernel.speed > 0 && kernel.intensity > 0 && Number.isFinite(kernel.intensity));
    if (!kernels.length) return byId('roofline-section').remove();

    /** A logarithmic axis that holds the values with some room, and its powers of ten. */
    function axis(values, near, far) {
        const low = Math.log10(Math.min(...values) / 2), high = Math.log10(Math.max(...values) * 2.5);
        const ticks = [];
        for (let power = Math.ceil(low); power <= high; power++) ticks.push(10 ** power);
        const place = value => near + (Math.log10(value) - low) / (high - low) * (far - near);
        return Object.assign(place, {ticks, least: 10 ** low, most: 10 ** high});
    }

    const svg = byId('roofline'), roofs = Object.entries(peaks).filter(([, peak]) => peak > 0);
    const ridges = bandwidth > 0 ? roofs.map(([, peak]) => peak / bandwidth) : [];
    const x = axis([...kernels.map(kernel => kernel.intensity), ...ridges], LEFT, RIGHT);
    const y = axis([...kernels.map(kernel => kernel.speed), ...roofs.map(([, peak]) => peak)], BOTTOM, TOP);
    const figure = value => value.toLocaleString('en', {maximumSignificantDigits: 3});
    const line = (style, x1, y1, x2, y2) => append(svg, 'line', '', {class: style, x1, y1, x2, y2});
    const label = (text, left, top, anchor, more) =>
        append(svg, 'text', text, {x: left, y: top, 'text-anchor': anchor, ...more});

    for (const tick of x.ticks) {
        line('grid', x(tick), TOP, x(tick), BOTTOM);
        label(figure(tick), x(tick), BOTTOM + 16, 'middle');
    }
    for (const tick of y.ticks) {
        line('grid', LEFT, y(tick), RIGHT, y(tick));
        label(figure(tick), LEFT - 6, y(tick) + 4, 'end');
    }
    label('Operations per byte', (LEFT + RIGHT) / 2, BOTTOM + 36, 'middle');
    label('GOP/s', -(TOP + BOTTOM) / 2, 14, 'middle', {transform: 'rotate(-90)'});

    for (const [arithmetic, peak] of roofs) {
        line('roof', bandwidth > 0 ? x(peak / bandwidth) : LEFT, y(peak), RIGHT, y(peak));
        label(`${figure(peak)} GOP/s ${arithmetic}`, RIGHT, y(peak) - 5, 'end');
    }
    const first = Math.max(x.least, y.least / bandwidth);
    const last = ridges.length ? Math.max(...ridges) : Math.min(x.most, y.most / bandwidth);
    if (first < last) {
        line('roof', x(first), y(first * bandwidth), x(last), y(last * bandwidth));
        const early = first * (last / first) ** 0.2;
        label(`${figure(bandwidth)} GB/s`, x(early) - 8, y(early * bandwidth) - 8, 'end');
    }

    const labels = [];
    for (const {row, speed, intensity, share} of kernels) {
        const [cx, cy, r] = [x(intensity), y(speed), Math.max(2.5, 24 * Math.sqrt(share))];
        const dot = append(svg, 'circle', '', {cx, cy, r});
        dot.onpointermove = event => showTip(
            event,
            columns.filter(each => each.texts[row]).map(each => `${each.heading}: ${each.texts[row]}`).join('\n'));
        dot.onpointerleave = event => showTip(event, '');
        const top = cy + r + 14,
              crowded = labels.some(([left, other]) => Math.abs(left - cx) < 190 && Math.abs(other - top) < 26);
        if (row < LABELLED && !crowded) {
            labels.push([cx, top]);
            label(column('name').texts[row].slice(0, 32), Math.min(cx, RIGHT - 80), top, 'middle', {class: 'kernel'});
        }
    }
})(data);
