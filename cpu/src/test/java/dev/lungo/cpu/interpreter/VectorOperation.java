package dev.lungo.cpu.interpreter;

/**
 * What a vector mnemonic computes, whatever its encoding, width and operands.
 *
 * @param elementBytes the size of a result element, which one mask bit governs
 * @param narrowing how many times smaller than its source the result is
 * @param suppressesFaults whether memory under a clear mask bit is left unread, as in every exception class of the
 *     manual but those marked NF
 */
record VectorOperation(
        int sources, boolean immediate, int elementBytes, int narrowing, boolean suppressesFaults, Element element) {

    interface Element {
        /** Element {@code i} of the result. Bits beyond its size are dropped. */
        int compute(Lanes v, int i);
    }

    static VectorOperation unary(int elementBytes, Element element) {
        return new VectorOperation(1, false, elementBytes, 1, true, element);
    }

    static VectorOperation binary(int elementBytes, Element element) {
        return new VectorOperation(2, false, elementBytes, 1, true, element);
    }

    /** From 32-bit lanes to smaller elements. */
    static VectorOperation narrowing(int elementBytes, Element element) {
        return new VectorOperation(1, false, elementBytes, 4 / elementBytes, true, element);
    }

    VectorOperation withImmediate() {
        return new VectorOperation(sources, true, elementBytes, narrowing, suppressesFaults, element);
    }

    VectorOperation readingMaskedMemory() {
        return new VectorOperation(sources, immediate, elementBytes, narrowing, false, element);
    }
}
