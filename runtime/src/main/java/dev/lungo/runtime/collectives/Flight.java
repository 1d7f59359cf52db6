package dev.lungo.runtime.collectives;

import java.util.List;
import java.util.Optional;

/** What one rank's flight recorder holds. */
record Flight(int rank, int size, String host, long pid, List<Group> groups, List<RecordedCall> calls) {
    static final int VERSION = 1;

    /** @param latest for each state, the last collective that has reached it, or -1 */
    record Group(long id, String name, String description, List<Integer> ranks, long[] latest) {}

    Optional<Group> group(long id) {
        return groups.stream().filter(group -> group.id == id).findFirst();
    }

    String describe(RecordedCall call) {
        return "group " + group(call.group()).map(Group::name).orElse("(forgotten)") + ", " + call;
    }
}
