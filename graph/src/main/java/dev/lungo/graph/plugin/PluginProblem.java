package dev.lungo.graph.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** The choice among a plugin's formats and tactics, as the plan cache sees it. The first choice is the reference. */
final class PluginProblem implements Problem<PluginOp> {
    static final String FAMILY = "plugin";

    private final List<PluginOp> choices;
    private final List<InputProfile> inputs;
    private final PlanKey key;

    PluginProblem(List<PluginOp> choices, List<InputProfile> inputs, String cacheId) {
        this.choices = choices;
        this.inputs = inputs;
        String shapes = inputs.stream()
                .map(input -> input.type + " " + input.typical.shape() + input.typical.values())
                .collect(Collectors.joining());
        key = PlanKey.of(
                FAMILY,
                hash(choices.getFirst().id().toString()),
                hash(cacheId),
                hash(shapes),
                hash(choices.stream().map(PluginProblem::tag).toList().toString()));
    }

    @Override
    public PlanKey key() {
        return key;
    }

    @Override
    public List<Candidate<PluginOp>> candidates() {
        return choices.stream()
                .map(op -> new Candidate<PluginOp>(tag(op), op.workspaceBytes(), true, () -> op))
                .toList();
    }

    @Override
    public Trial<PluginOp> openTrial() {
        return new PluginTrial(choices.getFirst(), inputs);
    }

    private static String tag(PluginOp op) {
        return op.wiring.formats().stream()
                .map(format -> format.layout().name().substring(0, 1))
                .collect(Collectors.joining("", "tactic" + op.tactic() + ".", ""));
    }

    private static long hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits() >>> 1;
    }
}
