package dev.lungo.app.trace;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Adds a trace up. Events may come in any order, so those that depend on others go through two sorts: one by time, for
 * what contains or overlaps what, and one by id, for the work that each operation launched.
 */
public final class Analysis {
    private final Overview overview;
    private final Operations operations = new Operations();
    private final Devices devices = new Devices();
    private final Steps steps = new Steps();
    private final Kernels kernels = new Kernels();
    private final Background background = new Background();
    private Map<String, Object> head = Map.of();

    private Analysis(Path file) {
        overview = new Overview(file);
    }

    public static Analysis of(Path file) {
        return of(file, _ -> {});
    }

    /** @param observer sees each event too, which saves it a second reading */
    static Analysis of(Path file, Consumer<Event> observer) {
        Analysis analysis = new Analysis(file);
        try (Sweep sweep = new Sweep(analysis.operations, analysis.steps, analysis.devices);
                Links links = new Links(analysis.operations, analysis.kernels)) {
            analysis.head = TraceReader.read(file, event -> {
                observer.accept(event);
                if (event.isSlice()) {
                    analysis.add(event, sweep, links);
                }
            });
            sweep.finish();
            links.finish();
        }
        return analysis;
    }

    public List<Table> tables(DeviceLimits limits) {
        limits.describe(head);
        Table kernelTable = kernels.table(limits);
        return List.of(
                overview.table(head, limits),
                steps.table(),
                devices.table(),
                devices.streamTable(),
                kernelTable,
                operations.table(),
                operations.layerTable(),
                background.table());
    }

    private void add(Event event, Sweep sweep, Links links) {
        Event.Kind kind = event.kind();
        overview.add(event, kind);
        switch (kind) {
            case OPERATION -> {
                int operation = operations.add(event);
                sweep.addOperation(event, operation);
                links.addOperation(event, operation);
            }
            case COMPUTE, COMMUNICATION, MEMORY -> {
                sweep.addWork(event, kind);
                links.addWork(event);
            }
            case STEP -> sweep.addStep(event);
            case CALL, WAIT -> sweep.addCall(event, kind);
            case BACKGROUND -> background.add(event);
            case ANNOTATION, OTHER -> {}
        }
    }
}
