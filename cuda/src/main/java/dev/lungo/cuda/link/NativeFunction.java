package dev.lungo.cuda.link;

/**
 * A function of a library, under the symbol that its header's macro expands to. A type is one letter: {@code i} for 32
 * bits, {@code l} for 64 and {@code p} for a pointer; a result of {@code v} is none, and its value means nothing. {@code u} is a
 * struct of 128 bytes by value, given as its address. The tests hold every function to the library's header.
 */
public interface NativeFunction {
    String name();

    String parameters();

    default char result() {
        return 'i';
    }
}
