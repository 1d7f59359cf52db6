// Captures a profile, and opens its report.

import {byId, call, element} from './api.js';

const MILLIS = 3000;
const ENDINGS = ['written', 'abandoned', 'failed'];

async function capture(say) {
    let state = await (await call('admin/captures', {body: {duration_ms: MILLIS}})).json();
    const path = `admin/captures/${state.id}`;
    while (!ENDINGS.includes(state.status)) {
        say(`Capturing: ${state.status.replace('_', ' ')}…`);
        await new Promise(resume => setTimeout(resume, 300));
        state = await (await call(path)).json();
    }
    if (state.status !== 'written') throw new Error(state.reason);
    say('Making the report…');
    const [report, trace] =
        await Promise.all(['report', 'trace'].map(async part => (await call(`${path}/${part}`)).blob()));
    offer(byId('save-report'), report);
    offer(byId('save-trace'), trace);
    open(await report.text());
    say(state.warnings.join(' '));
}

/** Without its type, a report that is opened from the link cannot run as part of this site. */
function offer(link, file) {
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([file], {type: 'application/octet-stream'}));
}

function open(html) {
    const frame = Object.assign(element('iframe'), {title: 'The report', src: 'page/viewer.html'});
    frame.addEventListener('load', () => frame.contentWindow.postMessage(html, '*'), {once: true});
    byId('report').querySelector('iframe')?.remove();
    byId('report').append(frame);
    byId('report').showModal();
}

export function setUpCapture() {
    const say = text => byId('capture-status').textContent = text;
    byId('capture').onclick = async () => {
        byId('capture').disabled = true;
        await capture(say).catch(error => say(error.message));
        byId('capture').disabled = false;
    };
    byId('close-report').onclick = () => byId('report').close();
}
