package dev.lungo.cpu.generated;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.graph.backend.KvType;

/** The kernel behind {@link KvWriter}. */
record KvWriterGenerator(Assembler asm, KvLayout layout) {
    void generate() {
        Gpr key = asm.argument();
        Gpr value = asm.argument();
        Gpr keyDestination = asm.argument();
        Gpr valueDestination = asm.argument();
        if (layout.type() == KvType.Q8_0) {
            new CacheQuantizer(asm, layout).write(key, value, keyDestination, valueDestination);
            return;
        }
        int elementBytes = layout.type().bytes();
        Mem rounded = asm.local(layout.valueBytes());
        round(key, rounded);
        round(value, valueDestination.at(0));
        for (int i = 0; i < layout.headSize(); i++) {
            asm.copyScalar(
                    keyDestination.at(i * layout.keyElementStrideBytes()),
                    rounded.plus(i * elementBytes),
                    elementBytes);
        }
    }

    private void round(Gpr from, Mem to) {
        int lanes = asm.target().lanes();
        int cachedBytes = lanes * layout.type().bytes();
        try (Vec x = asm.borrow("x")) {
            for (int v = 0; v < layout.paddedHeadSize() / lanes; v++) {
                asm.load(x, from.at(4 * v * lanes), layout.headSize() - v * lanes);
                if (layout.type() == KvType.F16) {
                    asm.storeAsF16(to.plus(v * cachedBytes), x);
                } else {
                    asm.store(to.plus(v * cachedBytes), x);
                }
            }
        }
    }
}
