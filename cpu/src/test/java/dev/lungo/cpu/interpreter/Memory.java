package dev.lungo.cpu.interpreter;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.lungo.cpu.interpreter.AddressSpace.Range;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** What one call sees of memory: the allowed ranges, the image and a stack. Every access is checked first. */
final class Memory {
    static final long RETURN_ADDRESS = 0x5EAD_C0DE_5EAD_C0DEL;

    private static final int STACK_BYTES = 1 << 18;
    private static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    private static final ThreadLocal<MemorySegment> STACKS =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STACK_BYTES, 64));

    private final AddressSpace space;
    private final Range[] recent = new Range[8];
    private final Range image;
    private final MemorySegment stack = STACKS.get();
    private final long returnSlot;
    private final long argumentsEnd;
    private long stackPointer;
    private int misses;

    Memory(AddressSpace space, MemorySegment image, long[] stackArguments) {
        this.space = space;
        this.image = new Range(image.address(), image.address() + image.byteSize(), false, image.scope(), 0);
        Arrays.fill(recent, this.image);
        // A caller aligns the stack to 16 bytes and promises no more, so the arguments start at an odd multiple.
        long arguments = stack.address() + STACK_BYTES - 64L * (stackArguments.length / 8 + 2) + 16;
        MemorySegment.copy(stackArguments, 0, EVERYTHING, JAVA_LONG_UNALIGNED, arguments, stackArguments.length);
        argumentsEnd = arguments + 8L * stackArguments.length;
        returnSlot = arguments - 8;
        stackPointer = returnSlot;
        put(returnSlot, 8, RETURN_ADDRESS);
    }

    long stackPointer() {
        return stackPointer;
    }

    /** Stack is poisoned as it is claimed: a signal handler may have used whatever lay below rsp. */
    void moveStackPointer(long target) {
        if (target < stack.address() || target > returnSlot || target % 8 != 0) {
            throw new Fault("moves rsp by %d bytes from its value on entry, off the function's stack or its alignment"
                    .formatted(target - returnSlot));
        }
        for (long at = target; at < stackPointer; at += 4) {
            put(at, 4, Machine.POISON);
        }
        stackPointer = target;
    }

    long read(long address, int bytes) {
        check(address, bytes, false);
        return get(address, bytes);
    }

    void write(long address, int bytes, long value) {
        check(address, bytes, true);
        put(address, bytes, value);
    }

    /** Reads the elements whose bits are set. The others cannot fault, and keep what {@code into} held. */
    void readElements(long address, int elementBytes, long enabled, int[] into) {
        checkElements(address, elementBytes, enabled, false);
        for (long left = enabled; left != 0; left &= left - 1) {
            int i = Long.numberOfTrailingZeros(left);
            Lanes.setElement(into, elementBytes, i, (int) get(address + (long) i * elementBytes, elementBytes));
        }
    }

    void writeElements(long address, int elementBytes, long enabled, int[] from) {
        checkElements(address, elementBytes, enabled, true);
        for (long left = enabled; left != 0; left &= left - 1) {
            int i = Long.numberOfTrailingZeros(left);
            put(address + (long) i * elementBytes, elementBytes, Lanes.element(from, elementBytes, i));
        }
    }

    private void checkElements(long address, int elementBytes, long enabled, boolean write) {
        if (enabled != 0) {
            int first = Long.numberOfTrailingZeros(enabled);
            int end = Long.SIZE - Long.numberOfLeadingZeros(enabled);
            check(address + (long) first * elementBytes, (end - first) * elementBytes, write);
        }
    }

    private void check(long address, int bytes, boolean write) {
        for (Range range : recent) {
            if (range.allows(address, bytes, write)) {
                return;
            }
        }
        if (image.allows(address, bytes, write) || stackAllows(address, bytes, write)) {
            return;
        }
        Range found = space.find(address, bytes, write);
        if (found == null) {
            throw new Fault(
                    "%s %d bytes at 0x%x, %s".formatted(write ? "writes" : "reads", bytes, address, locate(address)));
        }
        recent[misses++ & (recent.length - 1)] = found;
    }

    /** The return address may be read but not written; the stack arguments belong to the callee. */
    private boolean stackAllows(long address, int bytes, boolean write) {
        boolean inside = address >= stackPointer && address <= argumentsEnd - bytes;
        return inside && !(write && address + bytes > returnSlot && address < returnSlot + 8);
    }

    private String locate(long address) {
        if (address >= stack.address() && address < stack.address() + STACK_BYTES) {
            return "on the stack at rsp%+d, outside the function's frame".formatted(address - stackPointer);
        }
        if (address >= image.start() && address < image.end()) {
            return "at offset %d of the read-only image".formatted(address - image.start());
        }
        return space.locate(address);
    }

    private static long get(long address, int bytes) {
        return switch (bytes) {
            case 1 -> Byte.toUnsignedLong(EVERYTHING.get(JAVA_BYTE, address));
            case 2 -> Short.toUnsignedLong(EVERYTHING.get(JAVA_SHORT_UNALIGNED, address));
            case 4 -> Integer.toUnsignedLong(EVERYTHING.get(JAVA_INT_UNALIGNED, address));
            default -> EVERYTHING.get(JAVA_LONG_UNALIGNED, address);
        };
    }

    private static void put(long address, int bytes, long value) {
        switch (bytes) {
            case 1 -> EVERYTHING.set(JAVA_BYTE, address, (byte) value);
            case 2 -> EVERYTHING.set(JAVA_SHORT_UNALIGNED, address, (short) value);
            case 4 -> EVERYTHING.set(JAVA_INT_UNALIGNED, address, (int) value);
            default -> EVERYTHING.set(JAVA_LONG_UNALIGNED, address, value);
        }
    }
}
