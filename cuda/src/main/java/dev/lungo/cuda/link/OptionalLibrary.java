package dev.lungo.cuda.link;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A library that only adds speed. It is opened when first wanted, since that takes time. For one thread at a time. */
public final class OptionalLibrary<T> {
    /** A slower path announces itself once, not with every model. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private final Supplier<T> opener;
    private final String loss;
    private boolean tried;
    private Optional<T> opened = Optional.empty();

    /** @param loss a sentence on what users miss without it */
    public OptionalLibrary(Supplier<T> opener, String loss) {
        this.opener = opener;
        this.loss = loss;
    }

    public Optional<T> get() {
        if (!tried) {
            tried = true;
            try {
                opened = Optional.of(opener.get());
            } catch (CudaException e) {
                String warning = loss + " " + e.getMessage();
                if (WARNED.add(warning)) {
                    Log.warn(warning);
                }
            }
        }
        return opened;
    }

    public void ifOpen(Consumer<T> action) {
        opened.ifPresent(action);
    }
}
