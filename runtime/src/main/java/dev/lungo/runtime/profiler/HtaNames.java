package dev.lungo.runtime.profiler;

import java.util.Locale;
import java.util.regex.Pattern;

/** Holistic Trace Analysis sorts work by its name, and knows only CUDA's and NCCL's. */
final class HtaNames {
    static final String LAUNCH = "cudaLaunchKernel";

    private static final Pattern MISLEADING =
            Pattern.compile("Memcpy|Memset|Sync|dma|ncclKernel|^(?:nccl|hip|hccl|packet)");

    private HtaNames() {}

    static String of(Category category, String name, boolean collective) {
        if (category != Category.KERNEL) {
            String prefix = category == Category.GPU_MEMSET ? "Memset" : "Memcpy";
            return name.startsWith(prefix) ? name : prefix + " " + name;
        }
        if (collective) {
            return name.matches("(?s)nccl.*Kernel.*") ? name : "ncclKernel_lungo_" + name;
        }
        return MISLEADING.matcher(name).replaceAll(word -> word.group().toUpperCase(Locale.ROOT));
    }
}
