package dev.lungo.cuda.cupti;

import dev.lungo.runtime.profiler.Category;
import dev.lungo.runtime.profiler.Device.IdKind;
import dev.lungo.runtime.profiler.DeviceRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A capture's records, kept until all that each refers to has arrived. */
final class GpuRecords {
    static final int OUTSIDE_GRAPHS = -1;

    /** Added to the system's id of a thread that Java does not know. It lies above Java's ids, and below extra lanes. */
    private static final long FOREIGN_THREADS = 500_000_000;

    record Interval(long startNanos, long endNanos) {}

    record Link(IdKind kind, long correlation, long id) {}

    record Call(Category category, String name, int systemThread, long correlation, Interval time) {}

    /** @param node its place in a replayed graph, or {@link #OUTSIDE_GRAPHS} */
    record Work(
            Category category,
            String name,
            int device,
            int stream,
            long correlation,
            int node,
            Interval time,
            Map<String, Object> arguments) {}

    record Waiting(DeviceRecords.Wait kind, int context, int stream, long event, long correlation, Interval time) {}

    record Overhead(String name, Interval time) {}

    final List<Link> links = new ArrayList<>();
    final List<Call> calls = new ArrayList<>();
    final List<Work> works = new ArrayList<>();
    final List<Waiting> waits = new ArrayList<>();
    final List<Overhead> overheads = new ArrayList<>();

    /** A wait names only its context. */
    final Map<Integer, Integer> deviceOfContext = new HashMap<>();

    final Map<Integer, Long> javaThreads = new HashMap<>();

    /** For each operation that launched a graph, the operation behind each node, or 0. */
    final Map<Long, int[]> replays = new HashMap<>();

    long highestCorrelation;
    int invalidLinks;
    int unknownRecords;

    void giveTo(DeviceRecords into) {
        Map<Long, int[]> replayOfLaunch = new HashMap<>();
        for (Link link : links) {
            into.link(link.kind, link.correlation, link.id);
            int[] operations = link.kind == IdKind.OPERATION ? replays.get(link.id) : null;
            if (operations != null) {
                replayOfLaunch.put(link.correlation, operations);
            }
        }
        for (Call call : calls) {
            long thread = javaThreads.getOrDefault(call.systemThread, FOREIGN_THREADS + call.systemThread);
            into.launch(call.category, call.name, thread, call.correlation, call.time.startNanos, call.time.endNanos);
        }
        works.forEach(work -> give(work, replayOfLaunch.getOrDefault(work.correlation, new int[0]), into));
        for (Waiting wait : waits) {
            int device = deviceOfContext.getOrDefault(wait.context, 0);
            into.waited(
                    wait.kind,
                    device,
                    wait.stream,
                    wait.event,
                    wait.correlation,
                    wait.time.startNanos,
                    wait.time.endNanos);
        }
        overheads.forEach(each -> into.overhead(each.name, each.time.startNanos, each.time.endNanos));
        for (int i = 0; i < invalidLinks; i++) {
            into.invalidLink();
        }
        for (int i = 0; i < unknownRecords; i++) {
            into.unknownRecord();
        }
    }

    /** All of a graph's work shares the correlation id of its one launch, so only the node tells whose it is. */
    private static void give(Work work, int[] operationOfNode, DeviceRecords into) {
        Map<String, Object> arguments = work.arguments;
        if (work.node >= 0) {
            arguments = new HashMap<>(arguments);
            arguments.put("graph node", work.node);
            if (work.node < operationOfNode.length && operationOfNode[work.node] != 0) {
                arguments.put("External id", operationOfNode[work.node]);
            }
        }
        into.work(
                work.category,
                work.name,
                work.device,
                work.stream,
                work.correlation,
                work.time.startNanos,
                work.time.endNanos,
                arguments);
    }
}
