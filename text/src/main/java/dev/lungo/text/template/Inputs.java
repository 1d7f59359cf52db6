package dev.lungo.text.template;

import dev.lungo.text.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies the caller's data into template values, so that a template never holds an object of the host. */
final class Inputs {
    private Inputs() {}

    static Object value(@Nullable Object input) {
        return value(input, 0);
    }

    private static Object value(@Nullable Object input, int depth) {
        if (depth > Json.MAX_DEPTH) {
            throw Sandbox.exceeded("its input is nested deeper than", Json.MAX_DEPTH, "levels");
        }
        Sandbox.allocateSlots(1);
        if (input == null) {
            return None.NONE;
        } else if (input instanceof CharSequence text) {
            return Text.made(text.toString(), true);
        } else if (input instanceof Template.Trusted trusted) {
            return Text.of(trusted.text());
        } else if (input instanceof Boolean) {
            return input;
        } else if (input instanceof BigInteger number) {
            return Int.checked(number, true);
        } else if (input instanceof Double || input instanceof Float || input instanceof BigDecimal) {
            return new Real(Double.parseDouble(input.toString()), true);
        } else if (input instanceof Number number) {
            return Int.of(number.longValue(), true);
        } else if (input instanceof Map<?, ?> map) {
            Dict dict = new Dict();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                dict.put(value(entry.getKey(), depth + 1), value(entry.getValue(), depth + 1));
            }
            return dict;
        } else if (input instanceof Collection<?> collection) {
            List<Object> items = new ArrayList<>();
            for (Object item : collection) {
                items.add(value(item, depth + 1));
            }
            return Seq.list(items);
        }
        throw TemplateException.failure("its input holds a " + input.getClass().getName()
                + ", but only maps, lists, strings, numbers, booleans and null are allowed");
    }
}
