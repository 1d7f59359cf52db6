(function tables(all) {
    function showOverview({columns: [topics, findings]}) {
        topics.texts.forEach((topic, row) => {
            append(byId('overview'), 'dt', topic);
            append(byId('overview'), 'dd', findings.texts[row]);
        });
    }

    const isNumeric = column => column.unit !== 'NAME' && column.unit !== 'TEXT';

    function addRow(body, columns, row) {
        const line = append(body, 'tr');
        for (const column of columns) {
            const cell = append(
                line, 'td', column.texts[row], isNumeric(column) ? {class: 'number'} : {title: column.texts[row]});
            if (column.unit === 'PERCENT' && column.values[row] !== null) {
                cell.classList.add('share');
                cell.style.setProperty('--share', `${100 * column.values[row]}%`);
            }
        }
        return line;
    }

    function compare(column, a, b) {
        return isNumeric(column) ? (column.values[a] ?? -1) - (column.values[b] ?? -1) :
                                   column.texts[a].localeCompare(column.texts[b], 'en', {numeric: true});
    }

    function showTable({key, title, columns, leftOut}) {
        const section = append(byId('tables'), 'section', '', {id: key});
        append(section, 'h2', title);
        const table = append(append(section, 'div', '', {class: 'scroll'}), 'table');
        const headings = append(append(table, 'thead'), 'tr'), body = append(table, 'tbody');
        const lines = columns[0].texts.map((_, row) => addRow(body, columns, row));
        for (const column of columns) {
            const heading = append(headings, 'th', '', isNumeric(column) ? {class: 'number'} : {});
            append(heading, 'button', column.heading).onclick = () => {
                const descending = heading.ariaSort ? heading.ariaSort === 'ascending' : isNumeric(column);
                [...headings.children].forEach(other => other.removeAttribute('aria-sort'));
                heading.ariaSort = descending ? 'descending' : 'ascending';
                const order = [...lines.keys()].sort((a, b) => (descending ? -1 : 1) * compare(column, a, b));
                body.append(...order.map(row => lines[row]));
            };
        }
        if (leftOut)
            append(section, 'p', `And ${leftOut} more, which lungo trace summary --json lists.`, {class: 'note'});
    }

    all.forEach(table => table.key === 'trace' ? showOverview(table) : showTable(table));
})(data.tables);
