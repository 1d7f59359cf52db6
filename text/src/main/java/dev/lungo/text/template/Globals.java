package dev.lungo.text.template;

import java.math.BigInteger;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The functions that every template can call. */
enum Globals implements Callable {
    RANGE,
    DICT,
    NAMESPACE,
    JOINER,
    CYCLER,
    RAISE_EXCEPTION;

    static Scope scope(Clock clock) {
        Scope scope = new Scope(null);
        for (Globals function : values()) {
            scope.put(function.name().toLowerCase(Locale.ROOT), function);
        }
        scope.put("strftime_now", (Callable) arguments ->
                Strftime.format(Values.text(arguments.only("strftime_now", "format")), ZonedDateTime.now(clock)));
        return scope;
    }

    @Override
    public Object call(Arguments arguments) {
        return switch (this) {
            case RANGE ->
                range(arguments.bind("range", 1, "start", "stop", "step").positional());
            case DICT -> Dict.of("dict", arguments);
            case NAMESPACE -> Namespace.of(arguments);
            case JOINER -> new Joiner(arguments.bind("joiner", 0, "sep").get(0, Text.of(", ")));
            case CYCLER -> new Cycler(arguments.positional());
            case RAISE_EXCEPTION ->
                throw TemplateException.raised(Printer.str(arguments.only("raise_exception", "message"))
                        .string());
        };
    }

    @Override
    public @Nullable Object attribute(String name) {
        return this == DICT && name.equals("fromkeys") ? Members.attribute(new Dict(), name) : null;
    }

    private static Seq range(List<Object> arguments) {
        BigInteger[] bounds = {BigInteger.ZERO, BigInteger.ZERO, BigInteger.ONE};
        boolean literal = false;
        for (int i = 0; i < arguments.size(); i++) {
            Int bound = Int.from(arguments.get(i));
            if (bound == null) {
                throw Values.refuse(arguments.get(i), "cannot be interpreted as an integer");
            }
            bounds[arguments.size() == 1 ? 1 : i] = bound.value();
            literal |= bound.literal();
        }
        return Seq.range(bounds[0], bounds[1], bounds[2], literal);
    }

    /** Gives nothing at first, and its separator from then on. */
    private static final class Joiner implements Callable {
        private final Object separator;
        private boolean used;

        Joiner(Object separator) {
            Sandbox.allocateSlots(1);
            this.separator = separator;
        }

        @Override
        public Object call(Arguments arguments) {
            arguments.none("a joiner");
            Object result = used ? separator : Text.EMPTY;
            used = true;
            return result;
        }
    }

    private static final class Cycler implements Callable {
        private final List<Object> items;
        private int position;

        Cycler(List<Object> items) {
            if (items.isEmpty()) {
                throw TemplateException.failure("cycler needs at least one item");
            }
            Sandbox.allocateSlots(items.size());
            this.items = items;
        }

        @Override
        public Object call(Arguments arguments) {
            throw TemplateException.failure("a cycler is not callable, but its method 'next' is");
        }

        @Override
        public @Nullable Object attribute(String name) {
            return switch (name) {
                case "current" -> items.get(position);
                case "next" ->
                    (Callable) _ -> {
                        Object item = items.get(position);
                        position = (position + 1) % items.size();
                        return item;
                    };
                case "reset" ->
                    (Callable) _ -> {
                        position = 0;
                        return None.NONE;
                    };
                default -> null;
            };
        }
    }
}
