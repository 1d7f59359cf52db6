package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;

/** Instructions on single numbers that are narrower than a lane. */
public final class NarrowOps {
    private NarrowOps() {}

    public static void copyByte(Assembler asm, Mem to, Mem from) {
        asm.code.add(Instruction.create(Code.MOVZX_R32_RM8, Gpr.RAX.low32(), from.operand()));
        asm.code.add(Instruction.create(Code.MOV_RM8_R8, to.operand(), new ICRegister(Register.AL)));
    }

    public static void keepBits(Assembler asm, Gpr value, int mask) {
        asm.code.add(Instruction.create(Code.AND_RM64_IMM32, value.whole(), mask));
    }

    /** One F16 number, as a float in every lane. */
    public static void broadcastF16(Assembler asm, Vec to, Mem from) {
        Target target = asm.target();
        ICRegister halves = to.low(target.vectorBytes() / 2);
        int broadcast = target.avx512() ? Code.EVEX_VPBROADCASTW_YMM_K1Z_XMMM16 : Code.VEX_VPBROADCASTW_XMM_XMMM16;
        asm.code.add(Instruction.create(broadcast, halves, from.operand()));
        asm.code.add(Instruction.create(VectorOp.VCVTPH2PS.code(target), to.low(target.vectorBytes()), halves));
    }
}
