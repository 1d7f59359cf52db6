package dev.lungo.cuda.attention;

import dev.lungo.cuda.attention.AttentionKernel.Plain;
import dev.lungo.cuda.attention.AttentionKernel.Tiled;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workspace;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Which variants of our own kernels are worth trying for an attention. */
public final class AttentionKernels {
    private static final int MOST_KEYS_IN_SHARE = 4096;

    private AttentionKernels() {}

    /** The best guess first. At least one is deterministic. */
    public static List<AttentionKernel> of(Heads heads, StepShape step, Gpu gpu) {
        if (!heads.suitsTiles()) {
            return List.of(new Plain());
        }
        int keys = Tiled.usualKeys(heads);
        Tiled small = new Tiled(4, 1, keys, 1);
        Tiled large = new Tiled(4, 2, keys, 1);
        Set<Tiled> kernels = new LinkedHashSet<>();
        boolean longChunks = step.tokens() / step.sequences() * heads.group() >= 128;
        if (longChunks
                && heads.headSize() <= 128
                && large.blocks(heads, step.tokens(), step.sequences()) >= 2 * gpu.processors()) {
            kernels.addAll(List.of(large, new Tiled(4, 2, 32, 1), new Tiled(8, 1, keys, 1), small));
        } else {
            // Enough blocks to fill the GPU twice, but no fewer than a tile's keys for each.
            int seen = Math.min(step.depthBucket(), heads.mask().window());
            int filling = Math.ceilDiv(2 * gpu.processors(), small.blocks(heads, step.tokens(), step.sequences()));
            // One deep sequence among many short ones must not leave a single block with all its keys.
            int wanted = Math.max(filling, seen / MOST_KEYS_IN_SHARE);
            for (int tile : new int[] {32, keys}) {
                int most = Math.min(Tiled.MOST_SHARES, Math.ceilDiv(seen, tile));
                int guess = Math.min(Integer.highestOneBit(wanted), most);
                for (int shares : new int[] {guess, 2 * guess, guess / 2}) {
                    kernels.add(new Tiled(4, 1, tile, Math.clamp(shares, 1, most)));
                }
            }
            kernels.add(small);
        }
        return kernels.stream()
                .filter(kernel -> kernel.workspaceBytes(heads, step.tokens()) <= Workspace.BASE_BYTES)
                .filter(kernel -> kernel.sources(heads).getFirst().sharedBytes() <= gpu.sharedBytes())
                .<AttentionKernel>map(kernel -> kernel)
                .toList();
    }
}
