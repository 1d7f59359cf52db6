import {byId, call} from './api.js';
import {setUpCapture} from './capture.js';
import {setUpChat} from './chat.js';
import {keepPlotting} from './plots.js';

async function listModels() {
    try {
        const {data} = await (await call('v1/models')).json();
        byId('model').replaceChildren(...data.map(model => new Option(model.id, model.id)));
    } catch (error) {
        byId('load').textContent = error.message;
    }
}

byId('key-form').onsubmit = event => {
    event.preventDefault();
    sessionStorage.setItem('key', byId('key').value.trim());
    byId('key').value = '';
    byId('key-form').hidden = true;
    listModels();
};
byId('toggle-side').onclick = ({target}) => {
    const opens = target.ariaExpanded === 'false';
    target.ariaExpanded = String(opens);
    target.textContent = opens ? 'Chat' : 'Stats';
};
setUpChat();
setUpCapture();
await listModels();
keepPlotting(listModels);
