package dev.lungo.models;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.Layer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a rotary decoder's layers from {@code config.json}. */
final class TransformersLayers {
    private static final String FULL = "full_attention";
    private static final String SLIDING = "sliding_attention";
    private static final String LINEAR = "linear_attention";

    private final Settings json;
    private final String kind;
    private final boolean beyondUsual;
    private final int count;
    private final int heads;
    private final boolean isGemma;
    private final boolean isHybrid;
    private final List<String> types;
    /** Layers that rotate alike share one object, and so one table. */
    private final Map<List<?>, TransformersRope> ropes = new HashMap<>();

    TransformersLayers(Settings json, String kind, boolean beyondUsual) {
        this.json = json;
        this.kind = kind;
        this.beyondUsual = beyondUsual;
        count = json.size("num_hidden_layers", Config.MAX_LAYERS);
        heads = json.size("num_attention_heads", Config.MAX_HEADS);
        isGemma = kind.startsWith("gemma");
        isHybrid = kind.startsWith("qwen3_5");
        types = types();
    }

    List<Layer> all() {
        return IntStream.range(0, count).mapToObj(this::layer).toList();
    }

    Config.Lengths lengths() {
        return rope(types.getLast(), headSize(own(count - 1))).lengths();
    }

    private Layer layer(int i) {
        Settings own = own(i);
        String type = types.get(i);
        int headSize = headSize(own);
        int keysFrom = keysFrom(i);
        Optional<Mixture> mixture = mixture(i);
        boolean doubled = keysFrom != i && json.flag("use_double_wide_mlp", false);
        return new Layer(
                i,
                heads,
                own.size("num_key_value_heads", heads, heads),
                headSize,
                type.equals(SLIDING) ? new Mask(json.size("sliding_window", Integer.MAX_VALUE)) : Mask.CAUSAL,
                rotates(i) ? rope(type, headSize).rope() : Config.NO_ROPE,
                (float) scale(headSize),
                keysFrom,
                valuesAreKeys(type),
                type.equals(LINEAR) ? Optional.of(delta()) : Optional.empty(),
                (doubled ? 2 : 1)
                        * json.size(
                                isHybrid && mixture.isPresent()
                                        ? "shared_expert_intermediate_size"
                                        : "intermediate_size",
                                Tensor.MAX_WIDTH),
                mixture);
    }

    private int headSize(Settings own) {
        return HeadSize.read(own, "head_dim", json.size("hidden_size", Tensor.MAX_WIDTH) / heads, true);
    }

    /** Gemma 4's global layers have heads of their own, which files state in one of two ways. */
    private Settings own(int layer) {
        if (!kind.equals("gemma4")) {
            return json;
        } else if (json.has("per_layer_config")) {
            Settings all = json.object("per_layer_config");
            Settings own = all.object(all.keys().stream()
                    .filter(key -> key.matches("0*" + layer))
                    .findFirst()
                    .orElse(""));
            own.keys().stream()
                    .filter(key -> !List.of("head_dim", "num_key_value_heads").contains(key))
                    .forEach(own::requireOff);
            return own.over(json);
        } else if (!types.get(layer).equals(FULL)) {
            return json;
        }
        Map<String, Object> own =
                new HashMap<>(Map.of("head_dim", json.size("global_head_dim", KvState.MAX_HEAD_SIZE, 512)));
        if (valuesAreKeys(FULL) && json.has("num_global_key_value_heads")) {
            own.put("num_key_value_heads", json.size("num_global_key_value_heads", heads));
        }
        return json.sibling(own).over(json);
    }

    private boolean valuesAreKeys(String type) {
        return kind.equals("gemma4") && type.equals(FULL) && json.flag("attention_k_eq_v", false);
    }

    private int keysFrom(int layer) {
        String key = "num_kv_shared_layers";
        int owners = count - (kind.equals("gemma4") && json.has(key) ? json.integer(key, 0, count) : 0);
        int lender = layer < owners ? layer : types.subList(0, owners).lastIndexOf(types.get(layer));
        if (lender < 0) {
            throw json.invalid("layer %d borrows its keys, but no earlier layer of its type has any".formatted(layer));
        }
        return lender;
    }

    private double scale(int headSize) {
        return switch (kind) {
            case "granite" -> json.positive("attention_multiplier", 1);
            case "gemma3" -> 1 / Math.sqrt(json.positive("query_pre_attn_scalar"));
            case "gemma4" -> 1;
            default -> 1 / Math.sqrt(headSize);
        };
    }

    private boolean rotates(int layer) {
        if (!kind.equals("smollm3")) {
            return true;
        }
        return json.has("no_rope_layers")
                ? !Long.valueOf(0).equals(perLayer("no_rope_layers").get(layer))
                : (layer + 1) % json.size("no_rope_layer_interval", Config.MAX_LAYERS, 4) != 0;
    }

    private TransformersRope rope(String type, int headSize) {
        int declared = json.size("max_position_embeddings", Config.MAX_CONTEXT, 32_768);
        return ropes.computeIfAbsent(
                List.of(isGemma ? type : "", headSize),
                _ -> isGemma
                        ? TransformersRope.ofGemma(json, kind, type, headSize, declared)
                        : TransformersRope.read(json, kind, headSize, declared, beyondUsual));
    }

    private DeltaShape delta() {
        return new DeltaShape(
                json.size("linear_num_key_heads", Config.MAX_HEADS),
                json.size("linear_num_value_heads", Config.MAX_HEADS),
                json.size("linear_key_head_dim", KvState.MAX_HEAD_SIZE),
                json.size("linear_value_head_dim", KvState.MAX_HEAD_SIZE),
                json.size("linear_conv_kernel_dim", DeltaShape.MAX_TAPS),
                DeltaShape.Order.GROUPED);
    }

    private Optional<Mixture> mixture(int layer) {
        boolean sparse = switch (kind) {
            case "mixtral", "gpt_oss", "qwen3_5_moe" -> true;
            case "gemma4" -> json.flag("enable_moe_block", false);
            case "qwen3_moe" ->
                (layer + 1) % json.size("decoder_sparse_step", Config.MAX_LAYERS, 1) == 0
                        && !(json.get("mlp_only_layers") instanceof List<?> dense && dense.contains((long) layer));
            default -> false;
        };
        // Both keys are read, and in Gemma 4 even without experts, since one that is never read is refused.
        String experts = Stream.of("num_experts", "num_local_experts")
                .filter(key -> (sparse || kind.equals("gemma4")) && json.has(key))
                .reduce((first, _) -> first)
                .orElse("num_experts");
        if (!sparse) {
            return Optional.empty();
        }
        int all = json.size(experts, Mixture.MAX_EXPERTS);
        return Optional.of(new Mixture(
                all,
                json.size(isGemma ? "top_k_experts" : "num_experts_per_tok", Math.min(all, Mixture.MAX_USED)),
                json.size(
                        kind.startsWith("qwen") || isGemma ? "moe_intermediate_size" : "intermediate_size",
                        Tensor.MAX_WIDTH),
                !kind.equals("qwen3_moe") || json.flag("norm_topk_prob", false)));
    }

    private List<String> types() {
        boolean windowed = json.has("sliding_window")
                && switch (kind) {
                    case "llama", "granite", "qwen3_5", "qwen3_5_moe" -> false;
                    case "qwen2", "qwen3", "qwen3_moe", "smollm3" -> json.flag("use_sliding_window", false);
                    default -> true;
                };
        String other = isHybrid ? LINEAR : windowed ? SLIDING : FULL;
        List<String> all = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object type = json.has("layer_types")
                    ? perLayer("layer_types").get(i)
                    : other.equals(FULL) || isUsuallyFull(i) ? FULL : other;
            if (!FULL.equals(type) && !other.equals(type)) {
                throw json.unsupported(
                        "layer_types",
                        "Supported: full_attention, and %s."
                                .formatted(isHybrid ? LINEAR : SLIDING + " where a window is in use"));
            }
            all.add(kind.equals("gemma4") && i == count - 1 ? FULL : String.valueOf(type));
        }
        return all;
    }

    private boolean isUsuallyFull(int layer) {
        return switch (kind) {
            case "qwen2", "qwen3" ->
                layer < (json.has("max_window_layers") ? json.integer("max_window_layers", 0, Integer.MAX_VALUE) : 28);
            case "qwen3_5", "qwen3_5_moe" -> (layer + 1) % json.size("full_attention_interval", Config.MAX_LAYERS) == 0;
            case "gemma3", "gemma4" -> (layer + 1) % json.size("sliding_window_pattern", Config.MAX_LAYERS, 6) == 0;
            case "gpt_oss" -> layer % 2 == 1;
            case "smollm3" -> rotates(layer);
            default -> false;
        };
    }

    private List<?> perLayer(String key) {
        if (json.get(key) instanceof List<?> values && values.size() == count) {
            return values;
        }
        throw json.expected(key, "a list of " + count);
    }
}
