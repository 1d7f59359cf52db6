// Markdown as elements. Only the library's lexer is used, so no text of a model's is ever parsed as HTML.

import {element} from './api.js';
import {Lexer} from './marked.js';

const PLAIN_TAGS = {
    paragraph: 'p',
    blockquote: 'blockquote',
    strong: 'strong',
    em: 'em',
    del: 'del'
};
const ENTITIES = {
    amp: '&',
    lt: '<',
    gt: '>',
    quot: '"',
    nbsp: '\u00a0'
};

export function markdown(text) {
    try {
        return nodes(Lexer.lex(text));
    } catch {
        // Such as quotations nested thousands deep.
        return [element('p', '', text)];
    }
}

const nodes = tokens => tokens.flatMap(node);

function node(token) {
    if (Object.hasOwn(PLAIN_TAGS, token.type)) return element(PLAIN_TAGS[token.type], '', ...nodes(token.tokens));
    switch (token.type) {
        case 'text':
            return token.tokens ? nodes(token.tokens) :
                                  token.text.replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name) => ENTITIES[name]);
        case 'escape': return token.text;
        case 'heading': return element(`h${token.depth}`, '', ...nodes(token.tokens));
        case 'codespan': return element('code', '', token.text);
        case 'code': return code(token);
        case 'list': return list(token);
        case 'table': return table(token);
        // An image would tell its host what the model chose to put in the address.
        case 'image':
        case 'link': return link(token);
        case 'checkbox': return token.checked ? '☑ ' : '☐ ';
        case 'br':
        case 'hr': return element(token.type);
        case 'space':
        case 'def': return [];
        default: return token.block ? element('p', '', token.raw) : token.raw;
    }
}

function code(token) {
    const label = element('div', '', element('span', '', token.lang ?? ''));
    if (navigator.clipboard) {
        const copy = element('button', '', 'Copy');
        copy.onclick = () => navigator.clipboard.writeText(token.text).then(() => copy.textContent = 'Copied');
        label.append(copy);
    }
    return element('div', 'code', label, element('pre', '', element('code', '', token.text)));
}

function list(token) {
    const made =
        element(token.ordered ? 'ol' : 'ul', '', ...token.items.map(item => element('li', '', ...nodes(item.tokens))));
    if (token.ordered) made.start = token.start;
    return made;
}

function table(token) {
    const row = (tag, cells) => element('tr', '', ...cells.map(cell => element(tag, '', ...nodes(cell.tokens))));
    return element(
        'div', 'table', element('table', '', row('th', token.header), ...token.rows.map(cells => row('td', cells))));
}

function link(token) {
    if (!/^(https?:\/\/|mailto:)/i.test(token.href)) return token.raw;
    const made = element('a', '', ...(token.text ? nodes(token.tokens) : [token.href]));
    return Object.assign(made, {href: token.href, title: token.href, target: '_blank', rel: 'noopener noreferrer'});
}
