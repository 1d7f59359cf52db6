package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.List;

/** The evaluated arguments of a call, filter or test. */
record Arguments(List<Object> positional, Dict named) {
    static final Dict NO_NAMES = new Dict();
    static final Arguments NONE = new Arguments(List.of(), NO_NAMES);

    /** Stands for a parameter that got no argument. */
    private static final Object ABSENT = new Object();

    /** Puts named arguments in the places of their parameters, of which the first {@code required} must be given. */
    Arguments bind(String function, int required, String... parameters) {
        if (positional.size() > parameters.length) {
            throw TemplateException.failure(function + " takes at most " + parameters.length + " argument(s)");
        } else if (named.size() == 0 && positional.size() >= required) {
            return this;
        }
        List<Object> bound = new ArrayList<>(positional);
        int used = 0;
        for (int i = positional.size(); i < parameters.length; i++) {
            Object value = named.named(parameters[i]);
            if (value == null && i < required) {
                throw TemplateException.failure(function + " needs the argument '" + parameters[i] + "'");
            }
            used += value == null ? 0 : 1;
            bound.add(value == null ? ABSENT : value);
        }
        if (used < named.size()) {
            throw TemplateException.failure(function + " got an unknown or repeated keyword argument");
        }
        return new Arguments(bound, NO_NAMES);
    }

    /** Checks that there are no arguments. */
    void none(String function) {
        bind(function, 0);
    }

    /** The argument of a function that has exactly one parameter. */
    Object only(String function, String parameter) {
        return bind(function, 1, parameter).get(0);
    }

    /** None if absent. */
    Object get(int index) {
        return get(index, None.NONE);
    }

    Object get(int index, Object fallback) {
        return index < positional.size() && !ABSENT.equals(positional.get(index)) ? positional.get(index) : fallback;
    }

    boolean isNone(int index) {
        return get(index) instanceof None;
    }

    boolean flag(int index) {
        return Values.isTrue(get(index));
    }

    /** The fallback also stands in for None. */
    int integer(int index, int fallback) {
        return isNone(index) ? fallback : Int.index(get(index));
    }

    Text text(int index) {
        return Values.text(get(index));
    }

    Arguments skip(int count) {
        return new Arguments(positional.subList(count, positional.size()), named);
    }
}
