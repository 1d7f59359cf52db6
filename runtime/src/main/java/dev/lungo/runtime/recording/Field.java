package dev.lungo.runtime.recording;

/** The places of a record's numbers, which records of different kinds share. An enum's would each cost a load. */
public final class Field {
    public static final int START = 0;
    public static final int END = 1;

    // Of a thunk.
    public static final int RUN = 2;
    public static final int DEVICE = 3;
    public static final int ROWS = 4;
    public static final int POSITIONS = 5;
    public static final int PAIRS = 6;

    // Of a loop: what was on top of its thread's two stacks, and the ends of the phases after its launch, once begun.
    public static final int OPERATION = 2;
    public static final int ANNOTATION = 3;
    public static final int KERNEL_END = 4;
    public static final int WAIT_END = 5;

    // Of a helper's kernel.
    public static final int LOOP = 2;

    static final int PLACES = 7;

    private Field() {}
}
