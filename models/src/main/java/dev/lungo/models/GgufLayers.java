package dev.lungo.models;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.Layer;
import dev.lungo.models.family.ModelFamily;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads the layers from the keys under a GGUF file's architecture, with llama.cpp's defaults. */
final class GgufLayers {
    /** Only Gemma 3 27B has this many, and scales its scores otherwise. The file does not say so. */
    private static final int GEMMA_27B_LAYERS = 62;

    private final Settings model;
    private final ModelFamily family;
    private final String kind;
    private final Set<String> tensors;
    private final GgufRope ropes;
    private final int stored;
    private final int count;
    private final int width;
    private final int heads;
    private final boolean isHybrid;

    GgufLayers(Settings model, ModelFamily family, Set<String> tensors, GgufRope ropes) {
        this.model = model;
        this.family = family;
        this.tensors = tensors;
        this.ropes = ropes;
        kind = family.architecture();
        isHybrid = kind.startsWith("qwen35");
        stored = model.size("block_count", Config.MAX_LAYERS);
        // The last ones may only guess several tokens ahead.
        count = stored
                - (isHybrid && model.has("nextn_predict_layers")
                        ? model.integer("nextn_predict_layers", 0, stored - 1)
                        : 0);
        width = model.size("embedding_length", Tensor.MAX_WIDTH);
        heads = model.size("attention.head_count", Config.MAX_HEADS);
    }

    List<Layer> all() {
        List<Mask> masks = masks();
        return IntStream.range(0, count).mapToObj(i -> layer(i, masks)).toList();
    }

    private Layer layer(int i, List<Mask> masks) {
        boolean local = masks.get(i).isWindow();
        String own = local && kind.equals("gemma4") ? "_swa" : "";
        int headSize = HeadSize.read(model, "attention.key_length" + own, width / heads, !family.learnsPositions());
        model.requireOneOf("attention.value_length" + own, headSize);
        Optional<Mixture> mixture = mixture(i);
        boolean needsDense = mixture.isEmpty() || kind.equals("gemma4");
        int dense = perLayer("feed_forward_length", i, Tensor.MAX_WIDTH, 0);
        if (needsDense && dense == 0) {
            throw model.expected("feed_forward_length", "a whole number");
        }
        String prefix = "blk." + i + ".";
        return new Layer(
                i,
                heads,
                perLayer("attention.head_count_kv", i, heads, heads),
                headSize,
                masks.get(i),
                rotates(i) ? ropes.of(local, headSize) : Config.NO_ROPE,
                (float) scale(headSize),
                keysFrom(i, masks),
                kind.equals("gemma4")
                        && tensors.contains(prefix + "attn_k.weight")
                        && !tensors.contains(prefix + "attn_v.weight"),
                isRecurrent(i) ? Optional.of(delta()) : Optional.empty(),
                isHybrid && !needsDense ? model.size("expert_shared_feed_forward_length", Tensor.MAX_WIDTH) : dense,
                mixture);
    }

    private int perLayer(String key, int layer, int most, int absent) {
        if (!(model.get(key) instanceof GgufArray)) {
            return model.size(key, most, absent);
        }
        int[] values = GgufArray.integers(model, key);
        if (values.length != stored || values[layer] < 1 || values[layer] > most) {
            throw model.expected(key, "%d whole numbers from 1 to %,d".formatted(stored, most));
        }
        return values[layer];
    }

    private boolean flag(String key, int layer) {
        byte[] flags = GgufArray.flags(model, key);
        if (flags.length != stored) {
            throw model.expected(key, "a list of " + stored);
        }
        return flags[layer] != 0;
    }

    private List<Mask> masks() {
        if (family.isEncoder()) {
            return Collections.nCopies(count, Mask.BIDIRECTIONAL);
        }
        String pattern = "attention.sliding_window_pattern";
        boolean listed = model.get(pattern) instanceof GgufArray;
        int period = listed
                ? 0
                : model.size(
                        pattern,
                        Config.MAX_LAYERS,
                        kind.equals("gemma3") ? 6 : kind.equals("gpt-oss") ? 2 : Integer.MAX_VALUE);
        List<Boolean> slides = IntStream.range(0, count)
                .mapToObj(i -> listed ? flag(pattern, i) : (i + 1) % period != 0)
                .toList();
        int window = model.has("attention.sliding_window") || listed
                ? model.integer("attention.sliding_window", 0, Integer.MAX_VALUE)
                : 0;
        return slides.stream()
                .map(local -> local && window > 0 ? new Mask(window) : Mask.CAUSAL)
                .toList();
    }

    private boolean rotates(int layer) {
        if (!kind.equals("smollm3")) {
            return !family.learnsPositions();
        }
        return model.has("attention.rope_pattern") ? flag("attention.rope_pattern", layer) : (layer + 1) % 4 != 0;
    }

    private double scale(int headSize) {
        return switch (kind) {
            case "granite" -> model.positive("attention.scale", 1 / Math.sqrt(headSize));
            case "gemma3" -> 1 / Math.sqrt(count == GEMMA_27B_LAYERS ? Math.floorDiv(width, heads) : headSize);
            case "gemma4" -> 1;
            default -> 1 / Math.sqrt(headSize);
        };
    }

    private int keysFrom(int layer, List<Mask> masks) {
        String key = "attention.shared_kv_layers";
        int owners = count - (kind.equals("gemma4") && model.has(key) ? model.integer(key, 0, count) : 0);
        int lender = layer < owners ? layer : masks.subList(0, owners).lastIndexOf(masks.get(layer));
        if (lender < 0) {
            throw model.invalid("layer %d borrows its keys, but no earlier layer of its type has any".formatted(layer));
        }
        return lender;
    }

    private boolean isRecurrent(int layer) {
        if (!isHybrid) {
            return false;
        }
        int interval = model.size("full_attention_interval", Config.MAX_LAYERS, 4);
        return model.has("attention.recurrent_layers")
                ? flag("attention.recurrent_layers", layer)
                : (layer + 1) % interval != 0;
    }

    private DeltaShape delta() {
        int valueHeads = model.size("ssm.time_step_rank", Config.MAX_HEADS);
        return new DeltaShape(
                model.size("ssm.group_count", Config.MAX_HEADS),
                valueHeads,
                model.size("ssm.state_size", KvState.MAX_HEAD_SIZE),
                model.integer("ssm.inner_size", valueHeads, valueHeads * KvState.MAX_HEAD_SIZE) / valueHeads,
                model.size("ssm.conv_kernel", DeltaShape.MAX_TAPS),
                DeltaShape.Order.TILED);
    }

    private Optional<Mixture> mixture(int layer) {
        boolean possible =
                List.of("llama", "qwen3moe", "qwen35moe", "gemma4", "gpt-oss").contains(kind);
        if (!possible || !tensors.contains("blk." + layer + ".ffn_gate_inp.weight")) {
            return Optional.empty();
        }
        int experts = model.size("expert_count", Mixture.MAX_EXPERTS);
        String hidden = model.has("expert_feed_forward_length") ? "expert_feed_forward_length" : "feed_forward_length";
        return Optional.of(new Mixture(
                experts,
                model.size("expert_used_count", Math.min(experts, Mixture.MAX_USED)),
                model.size(hidden, Tensor.MAX_WIDTH),
                true));
    }
}
