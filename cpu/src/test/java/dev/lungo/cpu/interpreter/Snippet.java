package dev.lungo.cpu.interpreter;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.icedland.iced.x86.asm.CodeAssembler;
import com.github.icedland.iced.x86.asm.CodeAssemblerResult;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A tiny function that changes the block of memory at rdi, runnable both ways. */
final class Snippet {
    private Snippet() {}

    static byte[] assemble(Consumer<CodeAssembler> code) {
        CodeAssembler assembler = new CodeAssembler(64);
        code.accept(assembler);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThat(assembler.assemble(bytes::write, 0)).isInstanceOf(CodeAssemblerResult.class);
        return bytes.toByteArray();
    }

    /** Ends the body with vzeroupper and ret. */
    static byte[] function(Consumer<CodeAssembler> body) {
        return assemble(body.andThen(CodeAssembler::vzeroupper).andThen(CodeAssembler::ret));
    }

    static int[] run(X86Interpreter interpreter, int[] block) {
        return run(block, memory -> {
            AddressSpace space = new AddressSpace();
            space.allowWrite(memory);
            interpreter.run(space, memory.address());
        });
    }

    static int[] run(NativeFunction function, int[] block) {
        return run(block, function::call);
    }

    private static int[] run(int[] block, Consumer<MemorySegment> function) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocateFrom(JAVA_INT, block);
            function.accept(memory);
            return memory.toArray(JAVA_INT);
        }
    }
}
