'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

/** Text from the trace goes into the page through this, and never as markup. */
function append(parent, tag, text = '', attributes = {}) {
    const element = document.createElementNS(parent.namespaceURI, tag);
    element.textContent = text;
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return parent.appendChild(element);
}

/** @param resolution the smallest difference, in nanoseconds, that the text must show */
function formatTime(nanos, resolution = nanos / 100) {
    const [unit, size] = nanos >= 1e9 ? ['s', 1e9] :
        nanos >= 1e6                  ? ['ms', 1e6] :
        nanos >= 1e3                  ? ['µs', 1e3] :
                                        ['ns', 1];
    const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(1, resolution)) - 1e-9));
    return `${(nanos / size).toFixed(decimals)} ${unit}`;
}

function showTip(event, text) {
    const tip = byId('tip');
    tip.hidden = !text;
    tip.textContent = text;
    tip.style.left = '0';
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8))}px`;
}

document.title = byId('title').textContent = data.title;
