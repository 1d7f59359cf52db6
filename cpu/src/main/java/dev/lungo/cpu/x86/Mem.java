package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.MemoryOperand;
import com.github.icedland.iced.x86.Register;
import org.jspecify.annotations.Nullable;

/**
 * An address.
 *
 * @param base null for a constant, which is addressed relative to the instruction
 */
public record Mem(@Nullable Gpr base, @Nullable Gpr index, int displacement) implements Operand {
    public Mem plus(int bytes) {
        return new Mem(base, index, Math.addExact(displacement, bytes));
    }

    /** Only for an address that has no index yet. */
    public Mem plus(Gpr bytes) {
        return new Mem(base, bytes, displacement);
    }

    MemoryOperand operand() {
        ICRegister from = base == null ? new ICRegister(Register.RIP) : base.whole();
        // Size 1 lets the encoder pick the shortest displacement that fits.
        int size = base == null ? 8 : displacement == 0 ? 0 : 1;
        return new MemoryOperand(from, index == null ? ICRegister.NONE : index.whole(), 1, displacement, size);
    }
}
