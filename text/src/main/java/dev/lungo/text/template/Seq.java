package dev.lungo.text.template;

import java.math.BigInteger;
import java.util.AbstractList;
import java.util.List;
import java.util.Locale;
import java.util.RandomAccess;

/** A list, tuple, range or view of a dictionary. The sandbox forbids changing any of them, so slices share items. */
record Seq(Kind kind, List<Object> items) {
    enum Kind {
        LIST,
        TUPLE,
        RANGE,
        DICT_KEYS,
        DICT_VALUES,
        DICT_ITEMS;

        String pythonName() {
            return name().toLowerCase(Locale.ROOT);
        }

        boolean isIndexed() {
            return isStored() || this == RANGE;
        }

        boolean isStored() {
            return this == LIST || this == TUPLE;
        }
    }

    static Seq list(List<Object> items) {
        return new Seq(Kind.LIST, items);
    }

    static Seq tuple(Object... items) {
        Sandbox.allocateSlots(1);
        return new Seq(Kind.TUPLE, List.of(items));
    }

    static Seq range(BigInteger start, BigInteger stop, BigInteger step, boolean literal) {
        if (step.signum() == 0) {
            throw TemplateException.failure("the step of a range must not be zero");
        }
        BigInteger lastStep = step.subtract(BigInteger.valueOf(step.signum()));
        BigInteger count = stop.subtract(start).add(lastStep).divide(step).max(BigInteger.ZERO);
        if (count.compareTo(BigInteger.valueOf(Sandbox.MAX_RANGE)) > 0) {
            throw Sandbox.exceeded("a range is longer than", Sandbox.MAX_RANGE, "items");
        }
        return new Seq(Kind.RANGE, new Range(start, stop, step, count.intValue(), literal));
    }

    static final class Range extends AbstractList<Object> implements RandomAccess {
        private final BigInteger start;
        private final BigInteger stop;
        private final BigInteger step;
        private final int size;
        private final boolean literal;

        private Range(BigInteger start, BigInteger stop, BigInteger step, int size, boolean literal) {
            this.start = start;
            this.stop = stop;
            this.step = step;
            this.size = size;
            this.literal = literal;
        }

        @Override
        public Object get(int index) {
            return Int.checked(at(index), literal);
        }

        private BigInteger at(long index) {
            return start.add(step.multiply(BigInteger.valueOf(index)));
        }

        @Override
        public int size() {
            return size;
        }

        Seq slice(int from, int to, int stride) {
            BigInteger newStep = Int.checked(step.multiply(BigInteger.valueOf(stride)), literal)
                    .value();
            return range(at(from), at(to), newStep, literal);
        }

        Text repr() {
            return Text.made(
                    "range(" + start + ", " + stop + (step.equals(BigInteger.ONE) ? "" : ", " + step) + ")", literal);
        }
    }
}
