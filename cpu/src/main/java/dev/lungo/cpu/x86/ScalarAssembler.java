package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;

/** The frame, arguments, pointer arithmetic and loops of one function, in the System V calling convention. */
public class ScalarAssembler {
    /** Room on the stack, well inside the zone that the JVM keeps for native calls. */
    private static final int LOCAL_BYTES = 4096;

    private static final int[] ARGUMENTS = {7, 6, 2, 1, 8, 9};
    private static final int[] SPARE = {10, 11, 3, 12, 13, 14, 15};
    private static final int[] CALLEE_SAVED = {3, 12, 13, 14, 15};

    final CodeBuffer code = new CodeBuffer();
    private int arguments;
    private int spares;
    private int localBytes;

    ScalarAssembler() {
        code.add(Instruction.create(Code.PUSH_R64, Gpr.RBP.whole()));
        mov(Gpr.RBP, Gpr.RSP);
        for (int saved : CALLEE_SAVED) {
            code.add(Instruction.create(Code.PUSH_R64, new Gpr(saved).whole()));
        }
        add(Gpr.RSP, -LOCAL_BYTES);
        code.add(Instruction.create(Code.AND_RM64_IMM8, Gpr.RSP.whole(), -64));
    }

    /** The function's next argument, in a register that the kernel may change. */
    public Gpr argument() {
        int index = arguments++;
        if (index < ARGUMENTS.length) {
            return new Gpr(ARGUMENTS[index]);
        }
        Gpr loaded = register();
        // Above the saved frame pointer and the return address.
        Mem onStack = Gpr.RBP.at(16 + 8 * (index - ARGUMENTS.length));
        code.add(Instruction.create(Code.MOV_R64_RM64, loaded.whole(), onStack.operand()));
        return loaded;
    }

    /** Another general register, for the rest of the function. */
    public Gpr register() {
        return new Gpr(SPARE[spares++]);
    }

    /** Stack memory on a cache line boundary, for the rest of the function. */
    public Mem local(int bytes) {
        Mem start = Gpr.RSP.at(localBytes);
        localBytes += Math.ceilDiv(bytes, 64) * 64;
        if (localBytes > LOCAL_BYTES) {
            throw new IllegalStateException("A kernel needs " + localBytes + " bytes of stack.");
        }
        return start;
    }

    public Mem constant(int... words) {
        return code.constant(words);
    }

    public void mov(Gpr to, Gpr from) {
        code.add(Instruction.create(Code.MOV_R64_RM64, to.whole(), from.whole()));
    }

    public void mov(Gpr to, int value) {
        code.add(Instruction.create(Code.MOV_RM64_IMM32, to.whole(), value));
    }

    public void lea(Gpr to, Mem address) {
        code.add(Instruction.create(Code.LEA_R64_M, to.whole(), address.operand()));
    }

    public void add(Gpr to, int value) {
        code.add(Instruction.create(Code.ADD_RM64_IMM32, to.whole(), value));
    }

    public void add(Gpr to, Gpr value) {
        code.add(Instruction.create(Code.ADD_R64_RM64, to.whole(), value.whole()));
    }

    public void multiply(Gpr to, Gpr value, int factor) {
        code.add(Instruction.create(Code.IMUL_R64_RM64_IMM32, to.whole(), value.whole(), factor));
    }

    /** Copies two or four bytes. */
    public void copyScalar(Mem to, Mem from, int bytes) {
        ICRegister carrier = Gpr.RAX.low32();
        code.add(Instruction.create(bytes == 2 ? Code.MOVZX_R32_RM16 : Code.MOV_R32_RM32, carrier, from.operand()));
        code.add(
                bytes == 2
                        ? Instruction.create(Code.MOV_RM16_R16, to.operand(), new ICRegister(Register.AX))
                        : Instruction.create(Code.MOV_RM32_R32, to.operand(), carrier));
    }

    /** Never faults, so it may run past the end of an allocation. */
    public void prefetch(Mem address) {
        code.add(Instruction.create(Code.PREFETCHT0_M8, address.operand()));
    }

    /** Runs the body as often as {@code counter} says, which must be at least once, and counts it down to zero. */
    public void repeat(Gpr counter, Runnable body) {
        int start = code.position();
        body.run();
        code.add(Instruction.create(Code.DEC_RM64, counter.whole()));
        code.add(Instruction.createBranch(Code.JNE_REL32_64, start));
    }

    /** Runs the body with {@code index} at 0, {@code step} and so on below {@code end}, a multiple of it. */
    public void forRange(Gpr index, int end, int step, Runnable body) {
        if (end == 0) {
            return;
        }
        mov(index, 0);
        int start = code.position();
        body.run();
        if (end > step) {
            add(index, step);
            code.add(Instruction.create(Code.CMP_RM64_IMM32, index.whole(), end));
            code.add(Instruction.createBranch(Code.JNE_REL32_64, start));
        }
    }

    public MachineCode finish() {
        lea(Gpr.RSP, Gpr.RBP.at(-8 * CALLEE_SAVED.length));
        for (int i = CALLEE_SAVED.length - 1; i >= 0; i--) {
            code.add(Instruction.create(Code.POP_R64, new Gpr(CALLEE_SAVED[i]).whole()));
        }
        code.add(Instruction.create(Code.POP_R64, Gpr.RBP.whole()));
        code.add(Instruction.create(Code.RETNQ));
        return code.finish();
    }
}
