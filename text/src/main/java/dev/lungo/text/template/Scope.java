package dev.lungo.text.template;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variables of a template, macro call, block or single pass of a loop. Assignments never reach an outer scope. */
final class Scope {
    private final @Nullable Scope outer;
    private final Map<String, Object> variables = HashMap.newHashMap(2);
    private boolean captured;

    Scope(@Nullable Scope outer) {
        this.outer = outer;
    }

    Object get(String name) {
        int hops = 0;
        Object value = null;
        for (Scope scope = this; scope != null && value == null; scope = scope.outer) {
            value = scope.variables.get(name);
            hops++;
        }
        Sandbox.spend(hops / 4);
        return value == null ? Undefined.variable(name) : value;
    }

    void put(String name, Object value) {
        if (variables.put(name, value) == null && captured) {
            Sandbox.allocateSlots(1);
        }
    }

    /** Pays for this scope and its outer ones, because a value now refers to them and may outlive their block. */
    Scope capture() {
        for (Scope scope = this; scope != null && !scope.captured; scope = scope.outer) {
            scope.captured = true;
            Sandbox.allocateSlots(1L + scope.variables.size());
        }
        return this;
    }
}
