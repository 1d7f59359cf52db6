package dev.lungo.cpu.interpreter;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;

/** A memory operand. The decoder has already scaled a compressed displacement. */
record Address(int base, int index, int scale, long displacement) {
    private static final int ABSENT = -1;

    static Address of(Instruction instruction) {
        if (instruction.getMemoryBase() == Register.RIP) {
            return new Address(ABSENT, ABSENT, 1, instruction.ipRelativeMemoryAddress());
        }
        return new Address(
                number(instruction.getMemoryBase()),
                number(instruction.getMemoryIndex()),
                instruction.getMemoryIndexScale(),
                instruction.getMemoryDisplacement64());
    }

    long in(Machine machine) {
        return displacement
                + (base == ABSENT ? 0 : machine.general[base])
                + (index == ABSENT ? 0 : machine.general[index] * scale);
    }

    private static int number(int register) {
        if (register == Register.NONE) {
            return ABSENT;
        }
        if (!Register.isGPR64(register)) {
            throw Fault.unknownForm();
        }
        return Register.getNumber(register);
    }
}
