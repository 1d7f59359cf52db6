package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.asm.AsmRegisters.*;
import static com.github.icedland.iced.x86.info.OpCodeOperandKind.*;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.asm.AsmRegisterK;
import com.github.icedland.iced.x86.asm.AsmRegisterYMM;
import com.github.icedland.iced.x86.asm.AsmRegisterZMM;
import com.github.icedland.iced.x86.info.OpCodeInfo;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/** One of iced's encodings of a vector instruction that the interpreter knows, from which random cases are drawn. */
record Form(String name, int code) {
    /** A case's block holds 32 registers, room for a memory operand, and what seven masks come from and end as. */
    static final int BLOCK_LANES = 16 * 42;

    private static final int OPERAND = 64 * 32;
    private static final int MASKS = 64 * 35;
    private static final Pattern WRITTEN_OUT =
            Pattern.compile("VEX_(VZEROUPPER|KMOVW_KR_R32|VMASKMOVPS.*)|EVEX_VPMOVB2M.*");
    private static final Pattern UNKNOWN =
            Pattern.compile(".*_(VPS[LR][LA]D|VPERMILPS)_(?!.*IMM8).*|.*_VMOVSS_XMM.*|VEX_VCVTNEPS2BF16.*");

    static List<Form> all() {
        return Arrays.stream(Code.class.getFields())
                .filter(field -> field.getName().matches("E?VEX_(?!KNC).*"))
                .map(Form::of)
                .filter(form -> WRITTEN_OUT.matcher(form.name).matches()
                        || VectorSemantics.of(form.info().getMnemonic()) != null)
                .filter(form -> !UNKNOWN.matcher(form.name).matches())
                .toList();
    }

    boolean isEvex() {
        return info().getEncoding() == EncodingKind.EVEX;
    }

    /** The instruction with random registers, addressing, immediate, mask and broadcast. */
    Instruction draw(Random random) {
        Instruction instruction = blank();
        // Few registers, so that operands often coincide.
        int[] pool = random.ints(4, 0, isEvex() ? 32 : 16).toArray();
        for (int operand = 0; operand < instruction.getOpCount(); operand++) {
            int kind = info().getOpKind(operand);
            boolean either = kind == XMM_OR_MEM || kind == YMM_OR_MEM || kind == ZMM_OR_MEM;
            if (kind == IMM8) {
                int bound = instruction.getMnemonic() == Mnemonic.VCVTPS2PH ? 1 : random.nextBoolean() ? 34 : 256;
                instruction.setOpKind(operand, OpKind.IMMEDIATE8);
                instruction.setImmediate8((byte) random.nextInt(bound));
            } else if (kind == MEM || (either && random.nextBoolean())) {
                instruction.setOpKind(operand, OpKind.MEMORY);
                drawAddress(instruction, random);
            } else {
                instruction.setOpRegister(operand, register(kind, pool[random.nextInt(pool.length)]));
            }
        }
        if (info().canUseOpMaskRegister() && random.nextInt(3) > 0) {
            instruction.setOpMask(Register.K1 + random.nextInt(7));
            instruction.setZeroingMasking(instruction.getOp0Kind() == OpKind.REGISTER && random.nextBoolean());
        }
        return instruction;
    }

    /** The instruction on registers 0, 1 and 2. */
    Instruction onFirstRegisters(int immediate) {
        Instruction instruction = blank();
        for (int operand = 0; operand < instruction.getOpCount(); operand++) {
            if (info().getOpKind(operand) == IMM8) {
                instruction.setOpKind(operand, OpKind.IMMEDIATE8);
                instruction.setImmediate8((byte) immediate);
            } else {
                instruction.setOpRegister(operand, register(info().getOpKind(operand), operand));
            }
        }
        return instruction;
    }

    /** A function that loads every register from the block, runs the instruction, and stores them all back. */
    static byte[] harness(Instruction instruction, boolean zmm) {
        return Snippet.function(asm -> {
            for (int k = 1; zmm && k < 8; k++) {
                asm.vmovups(zmm0, mem_ptr(rdi, MASKS + 64L * (k - 1)));
                asm.vpmovb2m(new AsmRegisterK(new ICRegister(Register.K0 + k)), zmm0);
            }
            for (int r = 0; r < (zmm ? 32 : 16); r++) {
                if (zmm) {
                    asm.vmovups(zmm(r), mem_ptr(rdi, 64L * r));
                } else {
                    asm.vmovups(ymm(r), mem_ptr(rdi, 64L * r));
                }
            }
            asm.mov(rax, mem_ptr(rdi, OPERAND));
            asm.mov(rcx, 8L);
            asm.addInstruction(instruction);
            for (int r = 0; r < (zmm ? 32 : 16); r++) {
                if (zmm) {
                    asm.vmovups(mem_ptr(rdi, 64L * r), zmm(r));
                } else {
                    asm.vmovups(mem_ptr(rdi, 64L * r), ymm(r));
                }
            }
            var masked = List.of(zmm0.k1(), zmm0.k2(), zmm0.k3(), zmm0.k4(), zmm0.k5(), zmm0.k6(), zmm0.k7());
            for (int k = 1; zmm && k < 8; k++) {
                asm.vpabsb(masked.get(k - 1).z(), mem_ptr(rdi, MASKS + 64L * (k - 1)));
                asm.vmovups(mem_ptr(rdi, MASKS + 64L * (k - 1)), zmm0);
            }
        });
    }

    /** Whether bit {@code i} of k1 is set when the harness runs on the block. */
    static boolean firstMaskEnables(int[] block, int i) {
        return (block[MASKS / 4 + i / 4] & (0x80 << (i % 4 * 8))) != 0;
    }

    @Override
    public String toString() {
        return name;
    }

    /** Multiples of the operand's size get a compressed displacement, and other offsets a full one. */
    private void drawAddress(Instruction instruction, Random random) {
        instruction.setMemoryBase(Register.RDI);
        int offset = OPERAND + 64 + (random.nextBoolean() ? 0 : random.nextInt(64));
        if (random.nextBoolean()) {
            instruction.setMemoryIndex(Register.RCX);
            instruction.setMemoryIndexScale(1 << random.nextInt(4));
            offset -= 64;
        }
        instruction.setMemoryDisplacement64(offset);
        instruction.setMemoryDisplSize(1);
        instruction.setBroadcast(info().canBroadcast() && random.nextBoolean());
    }

    private static int register(int kind, int number) {
        return switch (kind) {
            case XMM_REG, XMM_RM, XMM_VVVV, XMM_OR_MEM -> Register.XMM0 + number;
            case YMM_REG, YMM_RM, YMM_VVVV, YMM_OR_MEM -> Register.YMM0 + number;
            case ZMM_REG, ZMM_RM, ZMM_VVVV, ZMM_OR_MEM -> Register.ZMM0 + number;
            case K_REG -> Register.K1 + number % 7;
            case R32_RM -> Register.EAX;
            default -> throw new IllegalArgumentException("Operand kind " + kind + " has no register here");
        };
    }

    private static AsmRegisterZMM zmm(int number) {
        return new AsmRegisterZMM(new ICRegister(Register.ZMM0 + number));
    }

    private static AsmRegisterYMM ymm(int number) {
        return new AsmRegisterYMM(new ICRegister(Register.YMM0 + number));
    }

    private Instruction blank() {
        Instruction instruction = new Instruction();
        instruction.setCode(code);
        return instruction;
    }

    private OpCodeInfo info() {
        return blank().getOpCode();
    }

    private static Form of(Field constant) {
        try {
            return new Form(constant.getName(), constant.getInt(null));
        } catch (IllegalAccessException e) {
            throw new LinkageError("iced's codes are not readable", e);
        }
    }
}
