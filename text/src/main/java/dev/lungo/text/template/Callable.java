package dev.lungo.text.template;

import org.jspecify.annotations.Nullable;

/** A macro, a global function or a bound method. */
interface Callable {
    Object call(Arguments arguments);

    /** Attributes that the function has itself, such as {@code dict.fromkeys}. */
    default @Nullable Object attribute(String name) {
        return null;
    }

    static Object call(Object callee, Arguments arguments) {
        if (Undefined.require(callee) instanceof Callable callable) {
            return callable.call(arguments);
        }
        throw Values.refuse(callee, "is not callable");
    }
}
