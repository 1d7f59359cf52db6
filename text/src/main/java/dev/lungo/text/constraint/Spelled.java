package dev.lungo.text.constraint;

/** The rest of a JSON value, written in another notation. */
record Spelled(Term json, Spelling spelling) implements Shape.Machine {
    @Override
    public Term step(Grammar grammar, int c) {
        Spelling.Step step = spelling.step(c);
        if (step == null) {
            return Term.NOTHING;
        }
        Term rest = grammar.after(json, step.json());
        if (step.next() == null) {
            return rest.mayEnd ? Term.DONE : Term.NOTHING;
        }
        return step.next().of(grammar, rest);
    }
}
