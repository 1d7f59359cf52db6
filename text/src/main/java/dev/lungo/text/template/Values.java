package dev.lungo.text.template;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/** What Python asks of any value: its truth, length, items and type. */
final class Values {
    private Values() {}

    static boolean isTrue(Object value) {
        if (value instanceof Boolean flag) {
            return flag;
        } else if (value instanceof Text text) {
            return !text.isEmpty();
        } else if (value instanceof Seq || value instanceof Dict) {
            return length(value) > 0;
        } else if (value instanceof Int integer) {
            return integer.value().signum() != 0;
        } else if (value instanceof Real real) {
            return real.value() != 0;
        }
        return !(value instanceof None || value instanceof Undefined);
    }

    static int length(Object value) {
        if (value instanceof Seq seq) {
            return seq.items().size();
        } else if (value instanceof Text text) {
            return text.codePoints();
        } else if (value instanceof Dict dict) {
            return dict.size();
        } else if (value instanceof Undefined) {
            return 0;
        } else if (value instanceof Loop loop) {
            return loop.length();
        }
        throw refuse(value, "has no length");
    }

    static boolean isIterable(Object value) {
        return value instanceof Seq
                || value instanceof Text
                || value instanceof Dict
                || value instanceof Generator
                || value instanceof Undefined;
    }

    static Iterable<Object> iterate(Object value) {
        return value instanceof Generator generator ? () -> generator : view(value);
    }

    /** The items by index. Those of a text or range are made on demand. */
    static List<Object> view(Object value) {
        if (value instanceof Seq seq) {
            return seq.items();
        } else if (value instanceof Dict dict) {
            return dict.view(Seq.Kind.DICT_KEYS).items();
        } else if (value instanceof Undefined) {
            return List.of();
        } else if (value instanceof Text text) {
            return characters(text.withMarkup(false));
        } else if (value instanceof Generator) {
            return toList(value);
        }
        throw refuse(value, "is not iterable");
    }

    private static List<Object> characters(Text text) {
        return new AbstractList<>() {
            @Override
            public Object get(int index) {
                return text.character(index);
            }

            @Override
            public int size() {
                return text.codePoints();
            }
        };
    }

    /** The items, made and paid for. The result must not be changed. */
    static List<Object> toList(Object value) {
        if (value instanceof Seq seq && seq.kind() != Seq.Kind.RANGE) {
            return seq.items();
        }
        List<Object> items = new ArrayList<>();
        for (Object item : iterate(value)) {
            Sandbox.allocateSlots(1);
            items.add(item);
        }
        return items;
    }

    static List<Object> unpack(Object value, int count) {
        List<Object> items = view(value);
        if (items.size() != count) {
            throw TemplateException.failure("expected " + count + " values to unpack, but got " + items.size());
        }
        return items;
    }

    static Text text(Object value) {
        if (value instanceof Text text) {
            return text;
        }
        throw refuse(value, "was given where a string is needed");
    }

    static String typeName(Object value) {
        if (value instanceof Dict) {
            return "dict";
        } else if (value instanceof Text) {
            return "str";
        } else if (value instanceof Seq seq) {
            return seq.kind().pythonName();
        } else if (value instanceof None) {
            return "NoneType";
        } else if (value instanceof Boolean) {
            return "bool";
        } else if (value instanceof Int) {
            return "int";
        } else if (value instanceof Real) {
            return "float";
        } else if (value instanceof Generator) {
            return "generator";
        } else if (value instanceof Namespace) {
            return "Namespace";
        } else if (value instanceof Loop) {
            return "LoopContext";
        }
        return value instanceof Undefined ? "Undefined" : "function";
    }

    /** The error for a value of the wrong type. An undefined one says what is missing. */
    static TemplateException refuse(Object value, String complaint) {
        return value instanceof Undefined undefined
                ? undefined.error()
                : TemplateException.failure("'" + typeName(value) + "' object " + complaint);
    }
}
