package dev.lungo.cpu.interpreter;

/** Something that an instruction must not do. The interpreter adds which instruction it was. */
final class Fault extends RuntimeException {
    Fault(String reason) {
        super(reason, null, false, false);
    }

    static Fault unknownForm() {
        return new Fault("is a form that the interpreter does not know");
    }
}
