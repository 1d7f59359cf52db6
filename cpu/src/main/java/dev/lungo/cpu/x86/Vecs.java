package dev.lungo.cpu.x86;

/** Several registers on one loan. */
public final class Vecs implements AutoCloseable {
    private final Vec[] registers;

    Vecs(Vec[] registers) {
        this.registers = registers;
    }

    public Vec get(int index) {
        return registers[index];
    }

    public int size() {
        return registers.length;
    }

    @Override
    public void close() {
        for (Vec register : registers) {
            register.close();
        }
    }
}
