// The conversation: asking, showing a reply as it comes, stopping it, and asking again.

import {byId, call, element, events} from './api.js';
import {markdown} from './markdown.js';

const log = byId('messages');

/** Each has a question, the reply to it so far, and the element that shows that. */
let turns = [];
let writing = null;

function request() {
    const system = byId('system').value.trim();
    const messages = system ? [{role: 'system', content: system}] : [];
    // A question that got no answer is left out, since many templates want the roles to alternate.
    for (const turn of turns.slice(0, -1).filter(each => each.text)) {
        messages.push({role: 'user', content: turn.question}, {role: 'assistant', content: turn.text});
    }
    return {
        model: byId('model').value,
        messages: [...messages, {role: 'user', content: turns.at(-1).question}],
        temperature: byId('temperature').valueAsNumber,
        reasoning_effort: byId('reasoning').checked ? null : 'none',
        stream: true,
        stream_options: {include_usage: true}
    };
}

function show(turn) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 60;
    turn.thoughts.hidden = !turn.reasoning;
    turn.thoughts.lastChild.textContent = turn.reasoning;
    turn.answer.replaceChildren(...markdown(turn.text));
    if (following) log.scrollTop = log.scrollHeight;
}

function setWriting(controller) {
    writing = controller;
    byId('send').hidden = !!writing;
    byId('stop').hidden = !writing;
    byId('regenerate').hidden = !!writing || turns.length === 0;
    log.ariaBusy = String(!!writing);
}

async function stream(turn, signal) {
    let first = 0, frame = 0, summary = '', cutOff = false;
    for await (const event of events(await call('v1/chat/completions', {body: request(), signal}))) {
        first ||= performance.now();
        for (const choice of event.choices) {
            turn.text += choice.delta.content ?? '';
            turn.reasoning += choice.delta.reasoning_content ?? '';
            cutOff ||= choice.finish_reason === 'length';
        }
        if (event.usage) summary = describe(event.usage, (performance.now() - first) / 1000);
        frame ||= requestAnimationFrame(() => {
            frame = 0;
            show(turn);
        });
    }
    return summary + (cutOff ? ' · cut off, because the context is full' : '');
}

function describe(usage, seconds) {
    const rate = usage.completion_tokens > 1 ? ` at ${((usage.completion_tokens - 1) / seconds).toFixed(1)}/s` : '';
    return `${usage.completion_tokens} tokens${rate} · prompt ${usage.prompt_tokens}, of which ${
        usage.prompt_tokens_details.cached_tokens} cached`;
}

async function answer(turn) {
    const controller = new AbortController();
    const note = element('p', 'note', 'Writing…');
    Object.assign(turn, {text: '', reasoning: '', answer: element('div', 'answer')});
    turn.thoughts = element('details', '', element('summary', '', 'Reasoning'), element('div'));
    turn.view.replaceChildren(turn.thoughts, turn.answer, note);
    setWriting(controller);
    show(turn);
    log.scrollTop = log.scrollHeight;
    try {
        note.textContent = await stream(turn, controller.signal);
    } catch (error) {
        note.textContent = controller.signal.aborted ? 'Stopped' : error.message;
        note.classList.toggle('error', !controller.signal.aborted);
    }
    show(turn);
    if (writing === controller) setWriting(null);
}

export function setUpChat() {
    const prompt = byId('prompt');
    byId('composer').onsubmit = event => {
        event.preventDefault();
        if (writing || !prompt.value.trim()) return;
        const turn = {question: prompt.value, view: element('div', 'assistant')};
        prompt.value = '';
        turns.push(turn);
        log.append(element('div', 'user', turn.question), turn.view);
        answer(turn);
    };
    prompt.onkeydown = event => {
        // A phone's keyboard has no other way to break a line.
        if (event.key === 'Enter' && !event.shiftKey && !event.isComposing &&
            !matchMedia('(pointer: coarse)').matches) {
            event.preventDefault();
            byId('composer').requestSubmit();
        }
    };
    byId('stop').onclick = () => writing?.abort();
    byId('regenerate').onclick = () => answer(turns.at(-1));
    byId('new-chat').onclick = () => {
        writing?.abort();
        turns = [];
        log.replaceChildren();
        setWriting(null);
        prompt.focus();
    };
}
