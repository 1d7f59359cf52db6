package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.Mnemonic.*;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.RflagsBits;
import java.util.function.LongBinaryOperator;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Turns general-purpose instructions into steps. Moves have any size; arithmetic is 64-bit only. */
final class ScalarInstructions {
    /** Whether the exact result of an operation is negative, which is what SF != OF says. */
    private interface Negative {
        boolean test(long a, long b, long result);
    }

    private static final Negative SIGN = (a, b, result) -> result < 0;
    private static final Negative DIFFERENCE = (a, b, result) -> a < b;
    private static final Negative SUM = (a, b, result) -> (a ^ b) < 0 ? result < 0 : a < 0;

    private ScalarInstructions() {}

    static Step compile(Instruction in) {
        return switch (in.getMnemonic()) {
            case MOV, MOVZX -> move(in, reader(in, 1));
            case LEA -> move(in, Address.of(in)::in);
            case PUSH -> push(in);
            case POP -> pop(in);
            case ADD -> arithmetic(in, (a, b) -> a + b, SUM);
            case SUB, CMP -> arithmetic(in, (a, b) -> a - b, DIFFERENCE);
            case AND, TEST -> arithmetic(in, (a, b) -> a & b, SIGN);
            case NEG -> arithmetic(in, (a, _) -> -a, (a, _, _) -> a > 0);
            case DEC -> arithmetic(in, (a, _) -> a - 1, (a, _, _) -> a < 1);
            case IMUL -> multiply(in);
            case SHL -> shiftLeft(in);
            case JMP -> jump(in, _ -> true);
            case JE -> jump(in, machine -> machine.zero);
            case JNE -> jump(in, machine -> !machine.zero);
            case JL -> jump(in, machine -> machine.less);
            case JLE -> jump(in, machine -> machine.less || machine.zero);
            case JG -> jump(in, machine -> !machine.less && !machine.zero);
            case JGE -> jump(in, machine -> !machine.less);
            case RET -> {
                require(in.getCode() == Code.RETNQ);
                yield machine -> machine.returned = true;
            }
            case NOP, PREFETCHT0, PREFETCHT1, PREFETCHT2, PREFETCHNTA -> _ -> {};
            default -> throw Fault.unknownForm();
        };
    }

    private static Step move(Instruction in, ToLongFunction<Machine> source) {
        ObjLongConsumer<Machine> destination = writer(in);
        return machine -> destination.accept(machine, source.applyAsLong(machine));
    }

    private static Step push(Instruction in) {
        require(in.getCode() == Code.PUSH_R64);
        ToLongFunction<Machine> source = reader(in, 0);
        return machine -> {
            long value = source.applyAsLong(machine);
            machine.set(Machine.RSP, machine.general[Machine.RSP] - 8);
            machine.memory.write(machine.general[Machine.RSP], 8, value);
        };
    }

    private static Step pop(Instruction in) {
        require(in.getCode() == Code.POP_R64);
        return move(in, machine -> {
            long value = machine.memory.read(machine.general[Machine.RSP], 8);
            machine.set(Machine.RSP, machine.general[Machine.RSP] + 8);
            return value;
        });
    }

    private static Step multiply(Instruction in) {
        require(in.getOpCount() > 1);
        return arithmetic(in, (a, b) -> a * b, SIGN);
    }

    /** A count of zero would leave the flags as they were. */
    private static Step shiftLeft(Instruction in) {
        require(in.getOp1Kind() == OpKind.IMMEDIATE8);
        if ((in.getImmediate8() & 63) == 0) {
            require(bytes(in, 0) == 8);
            return move(in, reader(in, 0));
        }
        return arithmetic(in, (a, b) -> a << b, (a, _, _) -> a < 0);
    }

    /** Works on the last two operands, or twice on the only one. */
    private static Step arithmetic(Instruction in, LongBinaryOperator operator, Negative negative) {
        require(bytes(in, 0) == 8);
        ToLongFunction<Machine> left = reader(in, Math.max(0, in.getOpCount() - 2));
        ToLongFunction<Machine> right = reader(in, in.getOpCount() - 1);
        ObjLongConsumer<Machine> destination =
                in.getMnemonic() == CMP || in.getMnemonic() == TEST ? (_, _) -> {} : writer(in);
        int defined = (RflagsBits.ZF | RflagsBits.SF | RflagsBits.OF) & ~in.getRflagsUndefined();
        return machine -> {
            long a = left.applyAsLong(machine);
            long b = right.applyAsLong(machine);
            long result = operator.applyAsLong(a, b);
            destination.accept(machine, result);
            machine.zero = result == 0;
            machine.less = negative.test(a, b, result);
            machine.definedFlags = defined;
        };
    }

    private static Step jump(Instruction in, Predicate<Machine> condition) {
        require(in.getOp0Kind() == OpKind.NEAR_BRANCH64);
        int needed = in.getRflagsRead();
        return machine -> {
            if ((needed & ~machine.definedFlags) != 0) {
                throw new Fault("depends on an undefined flag");
            }
            machine.jumping = condition.test(machine);
        };
    }

    /** Reads an operand, zero-extended unless it is an immediate. */
    private static ToLongFunction<Machine> reader(Instruction in, int operand) {
        if (in.getOpKind(operand) == OpKind.MEMORY) {
            Address address = Address.of(in);
            int bytes = bytes(in, operand);
            return machine -> machine.memory.read(address.in(machine), bytes);
        }
        if (in.getOpKind(operand) == OpKind.REGISTER) {
            int register = number(in, operand);
            long field = field(bytes(in, operand));
            return machine -> machine.general[register] & field;
        }
        long value = in.getImmediate(operand);
        return _ -> value;
    }

    /** Writes the first operand. A 32-bit register clears its upper half, and a narrower one keeps the rest. */
    private static ObjLongConsumer<Machine> writer(Instruction in) {
        int bytes = bytes(in, 0);
        if (in.getOp0Kind() == OpKind.MEMORY) {
            Address address = Address.of(in);
            return (machine, value) -> machine.memory.write(address.in(machine), bytes, value);
        }
        int register = number(in, 0);
        long field = field(bytes);
        long kept = bytes <= 2 ? ~field : 0;
        return (machine, value) -> machine.set(register, (machine.general[register] & kept) | (value & field));
    }

    private static int number(Instruction in, int operand) {
        int register = in.getOpRegister(operand);
        require(Register.isGPR(register) && (register == Register.AL || !Register.isGPR8(register)));
        return Register.getNumber(register);
    }

    private static int bytes(Instruction in, int operand) {
        return in.getOpKind(operand) == OpKind.MEMORY
                ? MemorySize.getSize(in.getMemorySize())
                : Register.getSize(in.getOpRegister(operand));
    }

    private static long field(int bytes) {
        return -1L >>> (Long.SIZE - 8 * bytes);
    }

    private static void require(boolean known) {
        if (!known) {
            throw Fault.unknownForm();
        }
    }
}
