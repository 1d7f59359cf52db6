package dev.lungo.cpu.interpreter;

import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.RoundingControl;
import java.util.Arrays;

/** A vector operation with its operands: fetching, broadcasting, masking and the zeroing of upper bits. */
final class VectorStep implements Step {
    private final VectorOperation operation;
    private final int destination;
    private final int first;
    private final int last;
    private final Address address;
    private final int memoryBytes;
    private final int elements;
    private final int immediate;
    private final int mask;
    private final boolean zeroing;

    VectorStep(Instruction instruction, VectorOperation operation) {
        requireKnownForm(instruction, operation);
        this.operation = operation;
        destination = register(instruction, 0);
        first = register(instruction, 1);
        last = register(instruction, operation.sources());
        address = Address.of(instruction);
        memoryBytes = MemorySize.getSize(instruction.getMemorySize());
        int resultBytes = bytes(instruction, operation.narrowing() > 1 ? 1 : 0) / operation.narrowing();
        elements = resultBytes / operation.elementBytes();
        immediate = operation.immediate() ? Byte.toUnsignedInt(instruction.getImmediate8()) : 0;
        mask = instruction.hasOpMask() ? Register.getNumber(instruction.getOpMask()) : 0;
        zeroing = instruction.getZeroingMasking();
    }

    @Override
    public void execute(Machine machine) {
        long all = lowBits(elements);
        long enabled = mask == 0 ? all : machine.masks[mask] & all;
        int elementBytes = operation.elementBytes();
        int lanes = elements * elementBytes / 4;
        Lanes inputs = machine.lanes;
        inputs.b = source(machine, last, enabled);
        inputs.a = operation.sources() == 1 ? inputs.b : source(machine, first, enabled);
        inputs.count = lanes;
        inputs.immediate = immediate;

        // The result is built aside, as the destination may also be a source.
        int[] result = machine.result;
        Arrays.fill(result, 0);
        if (destination != Register.NONE) {
            inputs.old = machine.vectors[Register.getNumber(destination)];
            System.arraycopy(inputs.old, 0, result, 0, zeroing ? 0 : lanes);
        }
        for (long left = enabled; left != 0; left &= left - 1) {
            int i = Long.numberOfTrailingZeros(left);
            Lanes.setElement(result, elementBytes, i, operation.element().compute(inputs, i));
        }
        if (destination == Register.NONE) {
            machine.memory.writeElements(address.in(machine), elementBytes, enabled, result);
        } else {
            System.arraycopy(result, 0, inputs.old, 0, result.length);
        }
    }

    private int[] source(Machine machine, int register, long enabled) {
        if (Register.isVectorRegister(register)) {
            return machine.vectors[Register.getNumber(register)];
        }
        int[] loaded = machine.loaded;
        boolean suppressing = mask != 0 && operation.suppressesFaults();
        if (register != Register.NONE) {
            loaded[0] = (int) machine.general[Register.getNumber(register)];
        } else if (memoryBytes <= 4) {
            Arrays.fill(
                    loaded,
                    suppressing && enabled == 0 ? 0 : (int) machine.memory.read(address.in(machine), memoryBytes));
        } else if (suppressing) {
            machine.memory.readElements(address.in(machine), memoryBytes / elements, enabled, loaded);
        } else {
            machine.memory.readElements(address.in(machine), 4, lowBits(memoryBytes / 4), loaded);
        }
        return loaded;
    }

    private static void requireKnownForm(Instruction instruction, VectorOperation operation) {
        boolean known = instruction.hasOpKind(OpKind.IMMEDIATE8) == operation.immediate()
                && instruction.getOpCount() == 1 + operation.sources() + (operation.immediate() ? 1 : 0)
                && instruction.getRoundingControl() == RoundingControl.NONE
                && !instruction.getSuppressAllExceptions()
                && (instruction.getMnemonic() != Mnemonic.VCVTNEPS2BF16
                        || instruction.getEncoding() == EncodingKind.EVEX)
                && (!instruction.getBroadcast() || MemorySize.getSize(instruction.getMemorySize()) == 4)
                && (instruction.getMnemonic() != Mnemonic.VMOVSS || instruction.getOp0Kind() == OpKind.MEMORY)
                && (instruction.getMnemonic() != Mnemonic.VCVTPS2PH || instruction.getImmediate8() == 0);
        if (!known) {
            throw Fault.unknownForm();
        }
    }

    private static int register(Instruction instruction, int operand) {
        return instruction.getOpKind(operand) == OpKind.MEMORY ? Register.NONE : instruction.getOpRegister(operand);
    }

    /** An operand's width, which for a broadcast is that of the vector it fills. */
    private static int bytes(Instruction instruction, int operand) {
        return instruction.getOpKind(operand) == OpKind.MEMORY
                ? MemorySize.getSize(instruction.getOpCode().getMemorySize())
                : Register.getSize(instruction.getOpRegister(operand));
    }

    private static long lowBits(int count) {
        return -1L >>> (Long.SIZE - count);
    }
}
