package dev.lungo.graph.backend;

/** Which of a program's plans are searched for. */
public enum TuningScope {
    /** Those that steps have gone without. */
    MISSED,
    /** Also those of the usual step sizes and depths. */
    USUAL,
    /** Every one that a step within the program's limits could ask for, which frozen plans need. */
    ALL;

    public boolean covers(boolean missed, boolean usual) {
        return missed || this == ALL || (usual && this == USUAL);
    }
}
