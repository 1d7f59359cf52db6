package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.enc.Encoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/** Encodes instructions upwards from address 0 and places constants below it, so every address is final at once. */
final class CodeBuffer {
    private final ByteArrayOutputStream code = new ByteArrayOutputStream(1 << 12);
    private final Encoder encoder = new Encoder(64, code::write);
    private final Map<ByteBuffer, Mem> constants = new HashMap<>();
    private int constantBytes;

    int position() {
        return code.size();
    }

    void add(Instruction instruction) {
        encoder.encode(instruction, position());
    }

    Mem constant(int[] words) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * words.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(words);
        return constants.computeIfAbsent(bytes, _ -> {
            int alignment = Math.min(64, Integer.highestOneBit(bytes.capacity()));
            constantBytes = Math.ceilDiv(constantBytes + bytes.capacity(), alignment) * alignment;
            return new Mem(null, null, -constantBytes);
        });
    }

    MachineCode finish() {
        int entry = Math.ceilDiv(constantBytes, 64) * 64;
        ByteBuffer image = ByteBuffer.allocate(entry + code.size()).put(entry, code.toByteArray());
        constants.forEach((bytes, at) -> image.put(entry + at.displacement(), bytes, 0, bytes.capacity()));
        return new MachineCode(image.array(), entry);
    }
}
