package dev.lungo.text.template;

/** The one mutable value, through which a loop's body hands results out. */
record Namespace(Dict attributes) {
    static Namespace of(Arguments arguments) {
        Dict attributes = Dict.of("namespace", arguments);
        for (Dict.Entry entry : attributes.entries()) {
            checkName(entry.key());
        }
        return new Namespace(attributes);
    }

    void set(Text name, Object value) {
        if (attributes.get(name) == null) {
            checkName(name);
            Sandbox.allocateSlots(2);
        }
        attributes.put(name, value);
    }

    private static void checkName(Object name) {
        if (name instanceof Text text && text.string().startsWith("_")) {
            throw TemplateException.failure("a namespace cannot hold " + TemplateException.quote(text.string())
                    + ", which starts with an underscore");
        }
    }
}
