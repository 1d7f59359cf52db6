package dev.lungo.runtime.collectives;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one rank's flight recorder holds. */
record Flight(int rank, int size, String host, long pid, List<Group> groups, List<RecordedCall> calls) {
    static final int VERSION = 1;

    /** @param latest for each state, the last collective that has reached it, or -1 */
    record Group(long id, String name, String description, List<Integer> ranks, long[] latest) {}

    /** @throws IllegalArgumentException if no rank can have recorded it */
    Flight checked() {
        for (Group group : groups) {
            if (Set.copyOf(group.ranks).size() < group.ranks.size()) {
                throw new IllegalArgumentException("Its group " + group.name + " lists a rank twice.");
            }
        }
        for (RecordedCall call : calls) {
            // Only a collective can have more tensors than its entry holds.
            if (call.whole() ? !call.signature().hasItsTensors() : !call.isCollective()) {
                throw new IllegalArgumentException("It holds a call that no rank can have issued: " + call + ".");
            }
        }
        return this;
    }

    Optional<Group> group(long id) {
        return groups.stream().filter(group -> group.id == id).findFirst();
    }

    String describe(RecordedCall call) {
        return "group " + group(call.group()).map(Group::name).orElse("(forgotten)") + ", " + call;
    }
}
