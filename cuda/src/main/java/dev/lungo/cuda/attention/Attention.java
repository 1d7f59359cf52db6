package dev.lungo.cuda.attention;

import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Region;

/** The operands of a layer's attention. The queries are F32, and the step's own keys and values are in the cache. */
public record Attention(DeviceStep step, Region queries, KvCache cache, Region output, float scale) {}
