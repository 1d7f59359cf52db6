package dev.lungo.app.server.api;

import java.math.BigInteger;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A value in a request, with its path. Each reader refuses a value of another kind, and names the path. */
public record Value(String path, @Nullable Object json) {
    public String string() {
        if (json instanceof String text) {
            return text;
        }
        throw invalid("must be a string");
    }

    public boolean bool() {
        if (json instanceof Boolean truth) {
            return truth;
        }
        throw invalid("must be true or false");
    }

    public double number() {
        if (json instanceof Number number && Double.isFinite(number.doubleValue())) {
            return number.doubleValue();
        }
        throw invalid("must be a number");
    }

    /** Some clients write every number with a fraction. */
    public long whole() {
        if (json instanceof Long number) {
            return number;
        } else if (json instanceof Double number && number == Math.rint(number) && Math.abs(number) < 0x1p53) {
            return number.longValue();
        } else if (json instanceof BigInteger unsigned && unsigned.bitLength() == Long.SIZE) {
            return unsigned.longValue();
        }
        throw invalid("must be a whole number of up to 64 bits");
    }

    public int within(int least, int most) {
        if (json instanceof BigInteger || whole() < least || whole() > most) {
            throw invalid("must be from %d to %d".formatted(least, most));
        }
        return (int) whole();
    }

    public List<Value> list() {
        if (json instanceof List<?> items) {
            // A view, since a list of millions of ids should not get a path for each.
            return new AbstractList<>() {
                @Override
                public Value get(int index) {
                    return new Value(path + "[" + index + "]", items.get(index));
                }

                @Override
                public int size() {
                    return items.size();
                }
            };
        }
        throw invalid("must be a list");
    }

    /** A list's items, or else this value alone. */
    public List<Value> oneOrMore() {
        return json instanceof List ? list() : List.of(this);
    }

    public int[] tokens() {
        return list().stream().mapToInt(id -> id.within(0, Integer.MAX_VALUE)).toArray();
    }

    public Map<?, ?> map() {
        if (json instanceof Map<?, ?> members) {
            return members;
        }
        throw invalid("must be an object");
    }

    public Fields fields() {
        return new Fields(path + ".", map());
    }

    /** Has a builder take this value, and gives a refusal this value's path. */
    public void use(Consumer<Value> builder) {
        try {
            builder.accept(this);
        } catch (IllegalArgumentException e) {
            throw new ApiException(400, "invalid_value", path, path + ": " + e.getMessage(), e);
        }
    }

    public ApiException invalid(String rule) {
        return new ApiException(400, "invalid_value", path, path + " " + rule + ".");
    }

    public ApiException unsupported(String reason) {
        return new ApiException(400, "unsupported_value", path, path + " " + reason + ".");
    }
}
