package dev.lungo.runtime.recording;

/** A record's numbers. Records of different kinds share places. */
public enum Field {
    START(0),
    END(1),
    RUN(2),
    DEVICE(3),
    ROWS(4),
    BYTES(5),
    OPERATIONS(6),
    /** Of a launch: the operation and the annotation that were on top of its thread's stacks. */
    OPERATION(2),
    ANNOTATION(3),
    /** Of a kernel. */
    LAUNCH(2);

    static final int PLACES = 7;

    final int place;

    Field(int place) {
        this.place = place;
    }
}
