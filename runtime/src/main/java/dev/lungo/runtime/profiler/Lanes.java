package dev.lungo.runtime.profiler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each slice a lane on which it nests or lies alone, as viewers require, and names the lanes that get used. */
final class Lanes {
    /** Above the ids of threads and streams. */
    private static final long FIRST_EXTRA_ID = 1_000_000_000;

    private static final class Lane {
        final long id;
        /** The ends of the slices that are open, the innermost first. */
        final Deque<Long> ends = new ArrayDeque<>();

        Lane(long id) {
            this.id = id;
        }
    }

    private final TraceJson json;
    private final Map<List<Object>, List<Lane>> tracks = new HashMap<>();
    private long nextId = FIRST_EXTRA_ID;

    Lanes(TraceJson json) {
        this.json = json;
    }

    /** For work, whose first lane has the stream's own number. A track's slices must come in the order of their starts. */
    long onStream(int device, int stream, long start, long end) {
        return place(List.of(device, stream), stream, start, end, true);
    }

    long onTrack(Object pid, String track, long start, long end, boolean mayNest) {
        return place(List.of(pid, track), -1, start, end, mayNest);
    }

    private long place(List<Object> track, int stream, long start, long end, boolean mayNest) {
        List<Lane> lanes = tracks.computeIfAbsent(track, _ -> new ArrayList<>());
        for (Lane lane : lanes) {
            while (!lane.ends.isEmpty() && lane.ends.element() <= start) {
                lane.ends.pop();
            }
            if (lane.ends.isEmpty() || (mayNest && end <= lane.ends.element())) {
                lane.ends.push(end);
                return lane.id;
            }
        }
        Lane lane = new Lane(stream >= 0 && lanes.isEmpty() ? stream : nextId++);
        lane.ends.push(end);
        lanes.add(lane);
        String name = (stream >= 0 ? "stream " : "") + track.getLast();
        json.nameLane(track.getFirst(), lane.id, lanes.size() == 1 ? name : name + " (" + lanes.size() + ")");
        return lane.id;
    }
}
