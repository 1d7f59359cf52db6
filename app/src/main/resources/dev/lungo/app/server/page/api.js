// Calls to the server, and the small helpers that the other scripts share.

export const byId = id => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

/** Throws an Error with the server's own words. */
export async function call(path, {body, signal} = {}) {
    const key = sessionStorage.getItem('key');
    const headers = key ? {Authorization: `Bearer ${key}`} : {};
    const post =
        body && {method: 'POST', body: JSON.stringify(body), headers: {...headers, 'Content-Type': 'application/json'}};
    const response = await fetch(path, {headers, signal, ...post}).catch(error => {
        throw signal?.aborted ? error : new Error('The server cannot be reached.');
    });
    if (response.ok) return response;
    const message =
        await response.json().then(json => json.error.message).catch(() => `The server answered ${response.status}.`);
    if (response.status === 401) {
        byId('key-label').textContent = key ? message : 'This server needs its API key.';
        byId('key-form').hidden = false;
    }
    throw new Error(message);
}

export async function* events(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unread = '';
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
        const blocks = (unread + part.value).split('\n\n');
        unread = blocks.pop();
        for (const block of blocks.filter(each => each.startsWith('data: '))) {
            if (block === 'data: [DONE]') return;
            const event = JSON.parse(block.slice('data: '.length));
            if (event.error) throw new Error(event.error.message);
            yield event;
        }
    }
    throw new Error('The reply broke off.');
}
