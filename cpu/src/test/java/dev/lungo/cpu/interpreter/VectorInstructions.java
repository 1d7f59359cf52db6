package dev.lungo.cpu.interpreter;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Turns VEX and EVEX instructions into steps. Those that do not fit {@link VectorSemantics} are written out here. */
final class VectorInstructions {
    private VectorInstructions() {}

    static Step compile(Instruction instruction) {
        Step step = switch (instruction.getMnemonic()) {
            case Mnemonic.VZEROUPPER -> VectorInstructions::zeroUpperHalves;
            case Mnemonic.KMOVW -> moveToMask(instruction);
            case Mnemonic.VPMOVB2M -> byteSignsToMask(instruction);
            case Mnemonic.VMASKMOVPS -> maskedMove(instruction);
            default -> operation(instruction);
        };
        if (!isWide(instruction)) {
            return step;
        }
        return machine -> {
            machine.upperHalvesDirty = true;
            step.execute(machine);
        };
    }

    private static Step operation(Instruction instruction) {
        VectorOperation operation = VectorSemantics.of(instruction.getMnemonic());
        if (operation == null) {
            throw Fault.unknownForm();
        }
        return new VectorStep(instruction, operation);
    }

    /** Registers 16 to 31 are left alone. */
    private static void zeroUpperHalves(Machine machine) {
        for (int register = 0; register < 16; register++) {
            Arrays.fill(machine.vectors[register], 4, 16, 0);
        }
        machine.upperHalvesDirty = false;
    }

    private static Step moveToMask(Instruction instruction) {
        if (instruction.getCode() != Code.VEX_KMOVW_KR_R32) {
            throw Fault.unknownForm();
        }
        int mask = number(instruction, 0);
        int source = number(instruction, 1);
        return machine -> machine.masks[mask] = machine.general[source] & 0xFFFF;
    }

    private static Step byteSignsToMask(Instruction instruction) {
        int mask = number(instruction, 0);
        int source = number(instruction, 1);
        int bytes = Register.getSize(instruction.getOp1Register());
        return machine -> machine.masks[mask] = signs(machine.vectors[source], 1, bytes);
    }

    private static Step maskedMove(Instruction instruction) {
        Address address = Address.of(instruction);
        int mask = number(instruction, 1);
        int lanes = Register.getSize(instruction.getOp1Register()) / 4;
        if (instruction.getOp0Kind() == OpKind.MEMORY) {
            int source = number(instruction, 2);
            return machine -> machine.memory.writeElements(
                    address.in(machine), 4, signs(machine.vectors[mask], 4, lanes), machine.vectors[source]);
        }
        int destination = number(instruction, 0);
        return machine -> {
            long enabled = signs(machine.vectors[mask], 4, lanes);
            Arrays.fill(machine.vectors[destination], 0);
            machine.memory.readElements(address.in(machine), 4, enabled, machine.vectors[destination]);
        };
    }

    private static long signs(int[] vector, int elementBytes, int count) {
        long bits = 0;
        for (int i = 0; i < count; i++) {
            bits |= Lanes.element(vector, elementBytes, i) < 0 ? 1L << i : 0;
        }
        return bits;
    }

    private static boolean isWide(Instruction instruction) {
        return IntStream.range(0, instruction.getOpCount())
                .filter(operand -> instruction.getOpKind(operand) == OpKind.REGISTER)
                .anyMatch(operand -> Register.getSize(instruction.getOpRegister(operand)) > 16);
    }

    private static int number(Instruction instruction, int operand) {
        return Register.getNumber(instruction.getOpRegister(operand));
    }
}
