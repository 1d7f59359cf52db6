package dev.lungo.cuda.attention;

import dev.lungo.cuda.tuning.Planner;
import dev.lungo.cuda.work.Work;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import java.util.HashMap;
import java.util.Map;

/** A program's attentions. Layers of one shape share their plans. */
public final class Attentions {
    private final Workshop workshop;
    private final Planner planner;
    private final CudnnPlans cudnn;
    private final Map<Heads, AttentionOperation> operations = new HashMap<>();

    public Attentions(Workshop workshop, Planner planner, CudnnPlans cudnn) {
        this.workshop = workshop;
        this.planner = planner;
        this.cudnn = cudnn;
    }

    /** The most that any plan for these heads needs. */
    public long workspaceBytes(Heads heads) {
        return Math.max(Workspace.BASE_BYTES, cudnn.workspaceBytes(heads));
    }

    public Work work(Heads heads, Attention attention, Workspace workspace) {
        return planner.work(
                operations.computeIfAbsent(heads, _ -> new AttentionOperation(workshop, heads, workspace, cudnn)),
                attention);
    }
}
