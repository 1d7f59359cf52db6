package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Register;

/** A vector register on loan from an {@link Assembler}, until it is closed. */
public final class Vec implements Operand, AutoCloseable {
    private final VectorRegisters owner;
    final int number;

    Vec(VectorRegisters owner, int number) {
        this.owner = owner;
        this.number = number;
    }

    /** The register's low 16, 32 or 64 bytes. */
    ICRegister low(int bytes) {
        return new ICRegister((bytes == 64 ? Register.ZMM0 : bytes == 32 ? Register.YMM0 : Register.XMM0) + number);
    }

    @Override
    public void close() {
        owner.giveBack(this);
    }
}
