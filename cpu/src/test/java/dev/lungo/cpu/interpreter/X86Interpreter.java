package dev.lungo.cpu.interpreter;

import com.github.icedland.iced.x86.CpuidFeature;
import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.Decoder;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Runs one System V function from its machine code, on any processor, and checks every address that it touches.
 * Whatever the code does wrong is an {@link AssertionError} that names the instruction. Thread-safe.
 */
public final class X86Interpreter {
    private static final long DEFAULT_STEP_LIMIT = 500_000_000;
    private static final int[] ARGUMENT_REGISTERS = {7, 6, 2, 1, 8, 9};
    private static final Map<String, Integer> CALLEE_SAVED =
            Map.of("rbx", 3, "rbp", 5, "r12", 12, "r13", 13, "r14", 14, "r15", 15);

    private final MemorySegment image;
    private final List<Instruction> instructions = new ArrayList<>();
    private final Step[] steps;
    private final int[] jumpTargets;
    private final long stepLimit;

    /** The image holds constants, and then nothing but code from {@code entryOffset} to its end. */
    public X86Interpreter(byte[] image, int entryOffset) {
        this(image, entryOffset, DEFAULT_STEP_LIMIT);
    }

    public X86Interpreter(byte[] image, int entryOffset, long stepLimit) {
        if (entryOffset < 0 || entryOffset >= image.length) {
            throw new IllegalArgumentException("No code at offset " + entryOffset + " of " + image.length + " bytes");
        }
        this.image = Arena.ofAuto().allocate(image.length, 64).copyFrom(MemorySegment.ofArray(image));
        this.stepLimit = stepLimit;
        long entry = this.image.address() + entryOffset;
        Decoder decoder = new Decoder(64, Arrays.copyOfRange(image, entryOffset, image.length), entry);
        while (decoder.getIP() < this.image.address() + image.length) {
            instructions.add(decoder.decode());
            if (instructions.getLast().isInvalid()) {
                throw failure(instructions.size() - 1, "is not a valid instruction");
            }
        }
        steps = new Step[instructions.size()];
        jumpTargets = new int[steps.length];
        long[] starts = instructions.stream().mapToLong(Instruction::getIP).toArray();
        for (int at = 0; at < steps.length; at++) {
            Instruction instruction = instructions.get(at);
            try {
                steps[at] = compile(instruction);
            } catch (Fault fault) {
                throw failure(at, fault.getMessage());
            }
            if (instruction.hasOpKind(OpKind.NEAR_BRANCH64)) {
                jumpTargets[at] = Arrays.binarySearch(starts, instruction.getNearBranchTarget());
                if (jumpTargets[at] < 0) {
                    throw failure(at, "jumps to where no instruction starts");
                }
            }
        }
    }

    /** Calls the function with integer arguments. Those after the sixth go on the stack. */
    public void run(AddressSpace memory, long... arguments) {
        int inRegisters = Math.min(arguments.length, ARGUMENT_REGISTERS.length);
        Machine machine =
                new Machine(new Memory(memory, image, Arrays.copyOfRange(arguments, inRegisters, arguments.length)));
        for (int i = 0; i < inRegisters; i++) {
            machine.general[ARGUMENT_REGISTERS[i]] = arguments[i];
        }
        long entryStackPointer = machine.general[Machine.RSP];
        int at = 0;
        try {
            for (long done = 0; done < stepLimit; done++) {
                steps[at].execute(machine);
                if (machine.returned) {
                    checkReturn(machine, entryStackPointer);
                    return;
                } else if (machine.jumping) {
                    machine.jumping = false;
                    at = jumpTargets[at];
                } else if (at + 1 < steps.length) {
                    at++;
                } else {
                    throw new Fault("runs off the end of the code");
                }
            }
        } catch (Fault fault) {
            throw failure(at, fault.getMessage());
        }
        throw failure(at, "is reached after " + stepLimit + " steps without a return");
    }

    /**
     * The CPUID features that the code needs, by iced's names: AVX, AVX2, FMA, F16C, AVX512F, AVX512VL, AVX512BW,
     * AVX512_VNNI, AVX512_BF16 and so on, beside those of every x86-64 processor, such as X64, INTEL386 and SSE.
     */
    public Set<String> features() {
        Set<Integer> needed = instructions.stream()
                .flatMap(instruction ->
                        Arrays.stream(instruction.getCpuidFeatures()).boxed())
                .collect(Collectors.toSet());
        Set<String> names = new TreeSet<>();
        for (Field feature : CpuidFeature.class.getFields()) {
            try {
                if (needed.contains(feature.getInt(null))) {
                    names.add(feature.getName());
                }
            } catch (IllegalAccessException e) {
                throw new LinkageError("iced's feature names are not readable", e);
            }
        }
        return names;
    }

    private static Step compile(Instruction instruction) {
        if (instruction.hasSegmentPrefix()
                || instruction.getLockPrefix()
                || instruction.getRepPrefix()
                || instruction.getRepnePrefix()) {
            throw Fault.unknownForm();
        }
        return instruction.getEncoding() == EncodingKind.LEGACY
                ? ScalarInstructions.compile(instruction)
                : VectorInstructions.compile(instruction);
    }

    private static void checkReturn(Machine machine, long entryStackPointer) {
        if (machine.general[Machine.RSP] != entryStackPointer) {
            throw new Fault("returns with rsp off by " + (machine.general[Machine.RSP] - entryStackPointer) + " bytes");
        }
        CALLEE_SAVED.forEach((name, register) -> {
            if (machine.general[register] != Machine.poisonOf(register)) {
                throw new Fault("returns without restoring " + name);
            }
        });
        if (machine.upperHalvesDirty) {
            throw new Fault("returns without vzeroupper after a 256-bit or 512-bit instruction");
        }
    }

    private AssertionError failure(int at, String reason) {
        Instruction instruction = instructions.get(at);
        return new AssertionError(
                "`%s` at offset 0x%x %s".formatted(instruction, instruction.getIP() - image.address(), reason));
    }
}
