package dev.lungo.models.hub;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks one quantisation among a repository's GGUF files, by the tag in their names. */
final class GgufChoice {
    /** The usual trade of size for quality first, then its neighbours. Any other type must be named, unless it is alone. */
    private static final List<String> PREFERRED = List.of(
            "Q4_K_M", "Q4_K_S", "Q4_K", "Q5_K_M", "Q5_K_S", "Q4_0", "Q6_K", "Q8_0", "Q5_0", "Q5_1", "Q4_1", "BF16",
            "F16", "FP16", "F32", "FP32", "IQ4_XS", "IQ4_NL", "MXFP4", "Q3_K_L", "Q3_K_M", "Q3_K_S", "Q2_K");

    private static final Pattern FILE = Pattern.compile("(?i)(.+?)(?:-(\\d{5})-of-(\\d{5}))?(\\.gguf)");
    private static final Pattern TAG = Pattern.compile(
            "(?<![A-Z0-9])(?:UD-)?(?:[IT]?Q\\d(?:_[A-Z0-9]{1,3}){0,4}|BF16|FP?16|FP?32|MXFP4(?:_MOE)?)(?![A-Z0-9])");
    private static final int MAX_TAGS_SHOWN = 40;

    /** A model in one file, or in several if {@code parts} is above zero. The stem includes any folder. */
    private record Candidate(String stem, int parts, String extension, String tag) {
        List<String> files() {
            if (parts == 0) {
                return List.of(stem + extension);
            }
            List<String> files = new ArrayList<>();
            for (int part = 1; part <= parts; part++) {
                files.add(String.format(Locale.ROOT, "%s-%05d-of-%05d%s", stem, part, parts, extension));
            }
            return files;
        }

        boolean isCalled(String name) {
            return (stem + extension).equalsIgnoreCase(name)
                    || stem.equalsIgnoreCase(name)
                    || files().getFirst().equalsIgnoreCase(name);
        }
    }

    private final List<Candidate> candidates = new ArrayList<>();

    GgufChoice(Collection<String> paths) {
        for (String path : paths) {
            Matcher file = FILE.matcher(path);
            if (file.matches()
                    && isModel(path)
                    && (file.group(2) == null || file.group(2).equals("00001"))) {
                int parts = file.group(3) == null ? 0 : Integer.parseInt(file.group(3));
                candidates.add(new Candidate(file.group(1), parts, file.group(4), tagOf(file.group(1))));
            }
        }
        // Some repositories hold a model twice, whole and split, or keep older copies in a folder.
        candidates.sort(Comparator.comparing((Candidate c) -> c.stem().contains("/"))
                .thenComparingInt(Candidate::parts)
                .thenComparing(Candidate::stem));
    }

    /** Vision projectors and importance matrices are GGUF files too. */
    private static boolean isModel(String path) {
        String lower = path.toLowerCase(Locale.ROOT);
        return !lower.contains("mmproj")
                && !(lower.contains("imatrix") && tagOf(path).equals(path));
    }

    /** The last tag in the path, so that a file's own outranks its folder's; failing that, the path itself. */
    private static String tagOf(String stem) {
        String tag = stem;
        for (Matcher match = TAG.matcher(stem.toUpperCase(Locale.ROOT)); match.find(); ) {
            tag = match.group();
        }
        return tag;
    }

    boolean isEmpty() {
        return candidates.isEmpty();
    }

    /** All the parts, in order, whether or not they were among the paths. */
    List<String> files(ModelName name) {
        Candidate chosen = name.tag() == null ? preferred() : named(name.tag());
        if (chosen != null) {
            return chosen.files();
        }
        if (isEmpty()) {
            throw new HubException("%s has no GGUF files. Leave out :%s, or name a GGUF repository."
                    .formatted(name.repository(), name.tag()));
        }
        Set<String> tags = new TreeSet<>();
        for (Candidate candidate : candidates) {
            tags.add(HubException.printable(candidate.tag()));
        }
        String shown = String.join(", ", tags.stream().limit(MAX_TAGS_SHOWN).toList());
        throw new HubException("%s has no %s file. After the colon, put one of: %s%s"
                .formatted(
                        name.repository(),
                        name.tag() == null ? PREFERRED.getFirst() : name.tag(),
                        shown,
                        tags.size() > MAX_TAGS_SHOWN ? ", ..." : "."));
    }

    private @Nullable Candidate preferred() {
        for (String tag : PREFERRED) {
            Candidate candidate = tagged(tag);
            if (candidate != null) {
                return candidate;
            }
        }
        return candidates.size() == 1 ? candidates.getFirst() : null;
    }

    private @Nullable Candidate named(String name) {
        Candidate tagged = tagged(name);
        if (tagged != null) {
            return tagged;
        }
        for (Candidate candidate : candidates) {
            if (candidate.isCalled(name) || candidate.tag().equalsIgnoreCase("UD-" + name)) {
                return candidate;
            }
        }
        return null;
    }

    private @Nullable Candidate tagged(String tag) {
        for (Candidate candidate : candidates) {
            if (candidate.tag().equalsIgnoreCase(tag)) {
                return candidate;
            }
        }
        return null;
    }
}
