package dev.lungo.cpu.interpreter;

/** One decoded instruction. It keeps no state of its own, so threads share it. */
interface Step {
    void execute(Machine machine);
}
