package dev.lungo.runtime.plans;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/** The lines of the store, in both directions. A line that cannot be read is an {@link IllegalArgumentException}. */
final class StoreFormat {
    static final String MAGIC = "lungo-plans";
    static final int VERSION = 1;
    static final List<String> VALIDATORS =
            List.of("device", "vector-bits", "threads", "lungo", "kernels", "java", "driver");

    static final int MAX_BYTES = 16 << 20;
    static final int MAX_LINES = 200_000;
    static final int MAX_SECTIONS = 1000;
    static final String LIMITS = "16 MiB, 200,000 lines and 1,000 sections";

    /** Holds the longest key and the most times that are written. */
    static final int MAX_LINE_CHARS = 100_000;

    private static final int MAX_TIMES = 400;

    private StoreFormat() {}

    static String text(StoreContents contents) {
        StringBuilder out = new StringBuilder(MAGIC).append(' ').append(VERSION).append('\n');
        appendComments(out, contents.comments);
        for (StoreContents.Headed headed : contents.sections.values()) {
            Section section = headed.section();
            appendHeader(out, headed.machine());
            appendComments(out, section.comments);
            for (Map.Entry<PlanKey, String> pin : section.pins.entrySet()) {
                out.append("pin ").append(pin.getKey()).append(' ');
                out.append(pin.getValue()).append('\n');
            }
            for (StoredPlan plan : section.plans.values()) {
                appendPlan(out, plan);
            }
            for (PlanKey miss : section.misses) {
                out.append("miss ").append(miss).append('\n');
            }
        }
        return out.toString();
    }

    static Machine parseHeader(String line) {
        if (!line.startsWith("[") || !line.endsWith("]")) {
            throw new IllegalArgumentException("not in square brackets");
        }
        Map<String, String> fields = new HashMap<>();
        for (String field : line.substring(1, line.length() - 1).split(";", -1)) {
            putField(fields, field);
        }
        return new Machine(
                field(fields, "device"),
                Integer.parseInt(field(fields, "vector-bits")),
                Integer.parseInt(field(fields, "threads")),
                field(fields, "lungo"),
                field(fields, "kernels"),
                Integer.parseInt(field(fields, "java")),
                fields.getOrDefault("driver", ""));
    }

    static void parseEntry(String line, Section into) {
        StringTokenizer words = new StringTokenizer(line);
        String kind = next(words);
        PlanKey key = PlanKey.parse(next(words));
        switch (kind) {
            case "plan" -> into.put(parsePlan(key, words));
            case "pin" -> {
                String tag = Words.checked("tag", next(words));
                requireEnd(words);
                into.pin(key, tag);
            }
            case "miss" -> {
                requireEnd(words);
                into.addMiss(key);
            }
            default -> throw new IllegalArgumentException("unknown kind of entry");
        }
    }

    private static StoredPlan parsePlan(PlanKey key, StringTokenizer words) {
        String tag = Words.checked("tag", next(words));
        Map<String, String> fields = new HashMap<>();
        while (words.hasMoreTokens()) {
            String word = words.nextToken();
            if (word.equals("times")) {
                break;
            }
            putField(fields, word);
        }
        Map<String, Long> times = new LinkedHashMap<>();
        while (words.hasMoreTokens()) {
            String word = words.nextToken();
            int equals = word.lastIndexOf('='); // A tag may hold one too.
            times.put(Words.checked("tag", word.substring(0, Math.max(0, equals))), count(word.substring(equals + 1)));
        }
        String limit = field(fields, "limit");
        return new Winner(
                key,
                tag,
                count(field(fields, "workspace")),
                count(field(fields, "ns")),
                Math.clamp(count(field(fields, "wins")), 0, Integer.MAX_VALUE),
                switch (field(fields, "deterministic")) {
                    case "true" -> true;
                    case "false" -> false;
                    default -> throw new IllegalArgumentException("neither true nor false");
                },
                limit.equals("free") ? -1 : count(limit),
                times);
    }

    private static void appendHeader(StringBuilder out, Machine machine) {
        List<String> values = machine.validators();
        out.append("\n[");
        for (int i = 0; i < values.size(); i++) {
            if (!VALIDATORS.get(i).equals("driver") || !values.get(i).isEmpty()) {
                out.append(i == 0 ? "" : "; ").append(VALIDATORS.get(i));
                out.append('=').append(values.get(i));
            }
        }
        out.append("]\n");
    }

    private static void appendPlan(StringBuilder out, StoredPlan plan) {
        out.append("plan ").append(plan.key()).append(' ').append(plan.tag());
        out.append(" workspace=").append(plan.workspaceBytes());
        out.append(" ns=").append(plan.nanos());
        out.append(" wins=").append(plan.wins());
        out.append(" deterministic=").append(plan.deterministic());
        out.append(" limit=").append(plan.workspaceLimitBytes() < 0 ? "free" : plan.workspaceLimitBytes());
        out.append(" times");
        plan.candidateNanos().entrySet().stream()
                .limit(MAX_TIMES)
                .forEach(time ->
                        out.append(' ').append(time.getKey()).append('=').append(time.getValue()));
        out.append('\n');
    }

    private static void appendComments(StringBuilder out, List<String> comments) {
        for (String comment : comments) {
            out.append(comment).append('\n');
        }
    }

    private static void putField(Map<String, String> fields, String field) {
        int equals = field.indexOf('=');
        if (equals < 0) {
            throw new IllegalArgumentException("a field without a value");
        }
        fields.put(
                field.substring(0, equals).strip(), field.substring(equals + 1).strip());
    }

    private static String field(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("a missing field");
        }
        return value;
    }

    private static long count(String text) {
        long count = Long.parseLong(text);
        if (count < 0) {
            throw new IllegalArgumentException("a negative count");
        }
        return count;
    }

    private static String next(StringTokenizer words) {
        if (!words.hasMoreTokens()) {
            throw new IllegalArgumentException("too few words");
        }
        return words.nextToken();
    }

    private static void requireEnd(StringTokenizer words) {
        if (words.hasMoreTokens()) {
            throw new IllegalArgumentException("too many words");
        }
    }
}
