// The last minute of the chosen model's metrics.

import {byId, call} from './api.js';

const POINTS = 60;
const SVG = 'http://www.w3.org/2000/svg';
const whole = number => Math.round(number).toLocaleString('en');

let points = [];
let previous = null;

function parse(text, model) {
    const now = {model, seconds: performance.now() / 1000};
    for (const [, name, label, value] of text.matchAll(/^lungo_(\w+)\{model="((?:[^"\\]|\\.)*)"\} (\S+)$/gm)) {
        if (label.replace(/\\(.)/g, '$1') === model) now[name] = Number(value);
    }
    return now;
}

function shape(tag, attributes, text = '') {
    const made = document.createElementNS(SVG, tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.textContent = text;
    return made;
}

function plot(svg, first, second, unit) {
    const {width, height} = svg.getBoundingClientRect();
    const most = Math.max(10, ...points.flatMap(point => [point[first], point[second]]));
    const decade = 10 ** Math.floor(Math.log10(most));
    const top = [1, 2, 5, 10].map(factor => factor * decade).find(bound => bound >= most);
    const line = (name, series) => shape('polyline', {
        class: series,
        points: points
                    .map(
                        (point, i) =>
                            [width * (1 - (points.length - 1 - i) / (POINTS - 1)),
                             height - 4 - (height - 12) * point[name] / top])
                    .join(' ')
    });
    svg.replaceChildren(
        line(second, 'second'), line(first, 'first'), shape('text', {x: 6, y: 14}, `${whole(top)} ${unit}`));
}

async function sample(model, listModels) {
    const now = parse(await (await call('metrics')).text(), model);
    // The server has been started again with other models.
    if (now.cache_pages === undefined) return listModels();
    if (previous?.model !== model) points = [];
    const rate = name => points.length ? Math.max(0, now[name] - previous[name]) / (now.seconds - previous.seconds) : 0;
    const point = {
        written: rate('generated_tokens_total'),
        read: rate('prompt_tokens_computed_total'),
        used: now.cache_pages_used,
        kept: now.cache_pages_kept
    };
    points = [...points.slice(1 - POINTS), point];
    previous = now;
    plot(byId('throughput'), 'written', 'read', 'tokens/s');
    plot(byId('cache'), 'used', 'kept', 'pages');
    byId('written').textContent = `written ${whole(point.written)}/s`;
    byId('read').textContent = `prompt ${whole(point.read)}/s`;
    byId('used').textContent = `in use ${whole(point.used)}`;
    byId('kept').textContent = `kept ${whole(point.kept)} of ${whole(now.cache_pages)}`;
    byId('load').textContent = `${now.requests_running} running · ${now.requests_waiting} waiting · ${
        whole(100 * now.cache_hit_ratio)}% of prompt tokens cached`;
}

export async function keepPlotting(listModels) {
    if (!document.hidden && byId('key-form').hidden) {
        await sample(byId('model').value, listModels).catch(error => byId('load').textContent = error.message);
    }
    setTimeout(keepPlotting, 1000, listModels);
}
