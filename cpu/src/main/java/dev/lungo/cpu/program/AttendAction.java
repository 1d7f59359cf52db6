package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.Parallel;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.cpu.tuning.ShapePlans;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import org.jspecify.annotations.Nullable;

/** Attention over the layer's cache, with the plan for this step's tokens and depth. */
final class AttendAction implements Action, Parallel {
    private final Attention attention;
    private final ShapePlans<AttentionPlan> plans;
    private final Mask mask;
    private final Stripe stripe;
    private @Nullable RunContext context;

    AttendAction(KvLayout layout, Op.Attend op, Kernels kernels, Planner planner, int lanes) {
        attention = kernels.attention(layout, op, lanes);
        mask = op.state().mask();
        stripe = op.state().stripe();
        // A stripe is timed as a whole sequence of its own length, and attention in both directions as causal.
        KvState state = op.state();
        Op.Attend timed = new Op.Attend(
                new KvState(state.index(), state.heads(), state.headSize(), new Mask(mask.window())),
                op.queryHeads(),
                op.scale());
        plans = planner.attention(
                layout, timed, timed.equals(op) ? attention : kernels.attention(layout, timed, lanes));
    }

    @Override
    public long workspaceBytes() {
        return attention.workspaceBytes();
    }

    /** The true cost follows the depth, which only the step knows. */
    @Override
    public long costNanos() {
        return 20_000;
    }

    @Override
    public void run(RunContext context, Operands operands, int rows) {
        this.context = context;
        StepView step = operands.step();
        int depth = Math.ceilDiv(step.depth(), stripe.count());
        HeldPlan<AttentionPlan> held = plans.choose(Planner.attentionCase(rows, depth, rows == step.sequences()));
        attention.use(held.plan());
        ThreadLog log = Recorder.GLOBAL.log();
        if (log != null) {
            log.describePlan(held.tag());
            describe(log, step);
        }
        attention.run(this, step, operands.input(0), operands.cache(), operands.output(0), operands.workspace());
    }

    @Override
    public void forEach(int chunks, WorkerPool.Loop body) {
        requireNonNull(context).parallelFor(chunks, body);
    }

    private void describe(ThreadLog log, StepView step) {
        long positions = 0;
        long pairs = 0;
        for (int sequence = 0; sequence < step.sequences(); sequence++) {
            int first = step.firstPosition(sequence);
            int end = step.length(sequence);
            positions += end - mask.firstVisible(first);
            pairs += mask.pairs(first, end);
        }
        log.describeAttention(positions / stripe.count(), pairs / stripe.count());
    }
}
