package dev.lungo.graph.plugin;

/** An input or output in one format, at its least, typical and largest shape. */
public final class Port {
    private final Descriptor least;
    private final Descriptor typical;
    private final Descriptor most;

    Port(Descriptor least, Descriptor typical, Descriptor most) {
        this.least = least;
        this.typical = typical;
        this.most = most;
    }

    public Descriptor least() {
        return least;
    }

    public Descriptor typical() {
        return typical;
    }

    public Descriptor most() {
        return most;
    }

    @Override
    public String toString() {
        return least + " to " + most + ", typically " + typical;
    }
}
