package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * How ranks' fingerprints of one call disagree.
 *
 * @param kind the first aspect that differs
 * @param text names every such aspect, and shows what each rank called
 */
record Mismatch(Kind kind, String text) {
    enum Kind {
        OPERATION,
        SIZE,
        TYPE
    }

    /** @param all by rank, and from every rank of the group in its order */
    static Optional<Mismatch> among(SortedMap<Integer, Fingerprint> all) {
        SequencedMap<String, Kind> aspects = aspects(List.copyOf(all.values()));
        if (aspects.isEmpty()) {
            return ofSplits(all);
        }
        SortedMap<Integer, String> shown = new TreeMap<>();
        all.forEach((rank, each) -> shown.put(
                rank,
                each
                        + (aspects.containsKey("sequence") ? " as collective " + each.sequence() : "")
                        + (each.sends().length == 0 || each.tensors().getFirst().shape() != null
                                ? ""
                                : " sending " + Texts.list(each.sends()) + " expecting "
                                        + Texts.list(each.expects()))));
        return Optional.of(new Mismatch(
                aspects.firstEntry().getValue(),
                String.join(", ", aspects.keySet())
                        + (aspects.size() == 1 ? " differs. " : " differ. ")
                        + Texts.sides(shown)));
    }

    private static SequencedMap<String, Kind> aspects(List<Fingerprint> all) {
        SequencedMap<String, Kind> aspects = new LinkedHashMap<>();
        note(aspects, "sequence", Kind.OPERATION, all, Fingerprint::sequence);
        if (note(aspects, "operation", Kind.OPERATION, all, Fingerprint::operation)) {
            return aspects;
        }
        if (!note(
                aspects, "tensor count", Kind.SIZE, all, each -> each.tensors().size())) {
            for (int i = 0; i < all.getFirst().tensors().size(); i++) {
                int index = i;
                List<Spec> specs =
                        all.stream().map(each -> each.tensors().get(index)).toList();
                note(aspects, "shape of tensor " + i, Kind.SIZE, specs, spec -> Arrays.toString(spec.shape()));
                note(aspects, "type of tensor " + i, Kind.TYPE, specs, Spec::type);
                note(aspects, "device of tensor " + i, Kind.TYPE, specs, Spec::device);
            }
        }
        note(aspects, "root", Kind.OPERATION, all, Fingerprint::root);
        note(aspects, "reduce operator", Kind.OPERATION, all, each -> String.valueOf(each.reduceOp()));
        return aspects;
    }

    private static <T> boolean note(
            Map<String, Kind> aspects, String name, Kind kind, List<T> all, Function<T, Object> aspect) {
        boolean differs = all.stream().map(aspect).distinct().count() > 1;
        if (differs) {
            aspects.put(name, kind);
        }
        return differs;
    }

    private static Optional<Mismatch> ofSplits(SortedMap<Integer, Fingerprint> byRank) {
        List<Integer> ranks = List.copyOf(byRank.keySet());
        List<Fingerprint> all = List.copyOf(byRank.values());
        for (int from = 0; from < all.size(); from++) {
            for (int to = 0; to < all.get(from).sends().length; to++) {
                long sent = all.get(from).sends()[to];
                long expected = all.get(to).expects()[from];
                if (sent != expected) {
                    return Optional.of(new Mismatch(
                            Kind.SIZE,
                            "splits differ. In %s, rank %d sends %d elements to rank %d, which expects %d"
                                    .formatted(all.get(from), ranks.get(from), sent, ranks.get(to), expected)));
                }
            }
        }
        return Optional.empty();
    }
}
