package dev.lungo.cpu.generated;

import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.CodeLoader;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.Target;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Generates and loads each distinct kernel once. */
final class CodeCache implements AutoCloseable {
    private final Target target;
    private final CodeLoader loader;
    private final Map<Object, Kernel> kernels = new ConcurrentHashMap<>();

    CodeCache(Target target, CodeLoader loader) {
        this.target = target;
        this.loader = loader;
    }

    /** @param key everything that the generator's output depends on */
    Kernel get(Object key, Consumer<Assembler> generator) {
        return kernels.computeIfAbsent(key, _ -> {
            Assembler asm = new Assembler(target);
            generator.accept(asm);
            return loader.load(asm.finish());
        });
    }

    @Override
    public void close() {
        loader.close();
    }
}
