package dev.lungo.graph.plugin;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** The length of an output's axis, as an expression. Comparisons give 1 or 0. Immutable. */
public final class Dim {
    enum Kind {
        // Serialised plugins store these by name, so rename none.
        CONSTANT,
        INPUT,
        VALUE,
        HELD,
        SUM,
        PRODUCT,
        MIN,
        MAX,
        DIFFERENCE,
        EQUAL,
        LESS,
        FLOOR_DIVISION,
        CEILING_DIVISION
    }

    final Kind kind;

    /** A constant; or a tensor's position, and an axis or index in it. */
    final long first;

    final int second;
    final List<Dim> operands;

    Dim(Kind kind, long first, int second, List<Dim> operands) {
        this.kind = kind;
        this.first = first;
        this.second = second;
        this.operands = operands;
    }

    public static Dim constant(long value) {
        return new Dim(Kind.CONSTANT, value, 0, List.of());
    }

    public static Dim input(int input, int axis) {
        return new Dim(Kind.INPUT, input, axis, List.of());
    }

    /** An element of a shape input. */
    public static Dim value(int input, int index) {
        return new Dim(Kind.VALUE, input, index, List.of());
    }

    /**
     * A length that depends on the data, which can only be a whole axis.
     *
     * @param output the scalar of int32 or int64 into which the plugin writes it
     * @param typical for tuning
     * @param bound for allocation, and for the strides of the output
     */
    public static Dim heldBy(int output, Dim typical, Dim bound) {
        return new Dim(Kind.HELD, output, 0, List.of(typical.known(), bound.known()));
    }

    public Dim plus(Dim other) {
        return with(Kind.SUM, other);
    }

    public Dim minus(Dim other) {
        return with(Kind.DIFFERENCE, other);
    }

    public Dim times(Dim other) {
        return with(Kind.PRODUCT, other);
    }

    public Dim min(Dim other) {
        return with(Kind.MIN, other);
    }

    public Dim max(Dim other) {
        return with(Kind.MAX, other);
    }

    public Dim equalTo(Dim other) {
        return with(Kind.EQUAL, other);
    }

    public Dim lessThan(Dim other) {
        return with(Kind.LESS, other);
    }

    public Dim floorDiv(Dim other) {
        return with(Kind.FLOOR_DIVISION, other);
    }

    public Dim ceilDiv(Dim other) {
        return with(Kind.CEILING_DIVISION, other);
    }

    /** Its least and greatest value for any inputs between these. A held length reaches from 0 to its bound. */
    long[] range(List<Extent> least, List<Extent> most) {
        if (kind == Kind.HELD) {
            return new long[] {0, operands.getLast().range(least, most)[1]};
        } else if (operands.isEmpty()) {
            return new long[] {leaf(least), leaf(most)};
        }
        long[] a = operands.getFirst().range(least, most);
        long[] b = operands.getLast().range(least, most);
        if (kind == Kind.EQUAL && (a[0] < a[1] || b[0] < b[1])) {
            return new long[] {0, 1};
        } else if ((kind == Kind.FLOOR_DIVISION || kind == Kind.CEILING_DIVISION) && b[0] <= 0 && b[1] >= 0) {
            throw new IllegalArgumentException("An output's shape may divide by 0.");
        }
        LongSummaryStatistics corners = LongStream.of(
                        apply(a[0], b[0]), apply(a[0], b[1]), apply(a[1], b[0]), apply(a[1], b[1]))
                .summaryStatistics();
        return new long[] {corners.getMin(), corners.getMax()};
    }

    /** Whether each operator has two operands, and each leaf names something that these inputs have. */
    boolean isWellFormed(List<Extent> inputs) {
        return switch (kind) {
            case CONSTANT -> operands.isEmpty();
            case INPUT, VALUE ->
                operands.isEmpty()
                        && first >= 0
                        && first < inputs.size()
                        && second >= 0
                        && second < numbers(inputs).size();
            default ->
                operands.size() == 2
                        && operands.stream()
                                .allMatch(operand -> operand.kind != Kind.HELD && operand.isWellFormed(inputs));
        };
    }

    long typical(List<Extent> inputs) {
        return (kind == Kind.HELD ? operands.getFirst() : this).range(inputs, inputs)[1];
    }

    private long leaf(List<Extent> inputs) {
        return kind == Kind.CONSTANT ? first : numbers(inputs).get(second);
    }

    private List<Long> numbers(List<Extent> inputs) {
        Extent input = inputs.get((int) first);
        return kind == Kind.INPUT ? input.shape() : input.values();
    }

    private long apply(long a, long b) {
        return switch (kind) {
            case SUM -> Math.addExact(a, b);
            case PRODUCT -> Math.multiplyExact(a, b);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case DIFFERENCE -> Math.subtractExact(a, b);
            case EQUAL -> a == b ? 1 : 0;
            case LESS -> a < b ? 1 : 0;
            case FLOOR_DIVISION -> Math.floorDiv(a, b);
            case CEILING_DIVISION -> Math.ceilDiv(a, b);
            case CONSTANT, INPUT, VALUE, HELD -> throw new IllegalArgumentException(kind + " takes no operands.");
        };
    }

    private Dim with(Kind operator, Dim other) {
        return new Dim(operator, 0, 0, List.of(known(), other.known()));
    }

    private Dim known() {
        if (kind == Kind.HELD) {
            throw new IllegalArgumentException("A length that depends on the data cannot be part of an expression.");
        }
        return this;
    }
}
