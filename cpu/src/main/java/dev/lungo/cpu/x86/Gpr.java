package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Register;

/** A 64-bit general register, by its number in the instruction set. */
public record Gpr(int number) {
    /** Free for any short sequence that the assembler itself emits. */
    static final Gpr RAX = new Gpr(0);

    static final Gpr RCX = new Gpr(1);
    static final Gpr RDX = new Gpr(2);
    static final Gpr RBX = new Gpr(3);
    static final Gpr RSP = new Gpr(4);
    static final Gpr RBP = new Gpr(5);

    public Mem at(int displacement) {
        return new Mem(this, null, displacement);
    }

    /** This plus {@code index} plus a displacement. */
    public Mem at(Gpr index, int displacement) {
        return new Mem(this, index, displacement);
    }

    ICRegister whole() {
        return new ICRegister(Register.RAX + number);
    }

    ICRegister low32() {
        return new ICRegister(Register.EAX + number);
    }
}
