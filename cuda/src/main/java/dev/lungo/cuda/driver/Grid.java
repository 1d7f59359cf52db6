package dev.lungo.cuda.driver;

/** How many blocks a launch has. The GPU starts them along x first, and allows at most 65,535 along y and z. */
public record Grid(int x, int y, int z) {
    public Grid(int x, int y) {
        this(x, y, 1);
    }
}
