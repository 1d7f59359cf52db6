package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.List;

/** The arguments of a call as they are written. */
record ArgumentList(List<Argument> arguments) {
    static final ArgumentList EMPTY = new ArgumentList(List.of());

    /** @param name a keyword, {@code *}, {@code **}, or empty for a positional argument */
    record Argument(String name, Expr value) {}

    ArgumentList with(String name, Expr value) {
        List<Argument> longer = new ArrayList<>(arguments);
        longer.add(new Argument(name, value));
        return new ArgumentList(longer);
    }

    Arguments evaluate(Scope scope) {
        if (arguments.isEmpty()) {
            return Arguments.NONE;
        }
        List<Object> positional = new ArrayList<>(arguments.size());
        Dict named = new Dict();
        for (Argument argument : arguments) {
            Object value = argument.value().value(scope);
            switch (argument.name()) {
                case "" -> positional.add(value);
                case "*" -> {
                    List<Object> items = Values.toList(value);
                    Sandbox.allocate(4L * items.size());
                    positional.addAll(items);
                }
                case "**" -> {
                    if (!(value instanceof Dict dict)) {
                        throw Values.refuse(value, "is not a mapping");
                    }
                    Sandbox.allocateSlots(dict.size());
                    for (Dict.Entry entry : dict.entries()) {
                        add(named, Values.text(entry.key()), entry.value());
                    }
                }
                default -> add(named, Text.of(argument.name()), value);
            }
        }
        return new Arguments(positional, named);
    }

    private static void add(Dict named, Text name, Object value) {
        if (named.get(name) != null) {
            throw TemplateException.failure(
                    "the keyword argument " + TemplateException.quote(name.string()) + " is given twice");
        }
        Sandbox.spend(2);
        named.put(name, value);
    }
}
