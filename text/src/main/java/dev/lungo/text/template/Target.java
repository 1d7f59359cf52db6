package dev.lungo.text.template;

import java.util.List;

/** What {@code set}, {@code for} and {@code with} assign to. */
interface Target {
    void assign(Object value, Scope scope);

    record Name(String name) implements Target {
        @Override
        public void assign(Object value, Scope scope) {
            scope.put(name, value);
        }
    }

    record Member(String namespace, Text name) implements Target {
        @Override
        public void assign(Object value, Scope scope) {
            Object owner = scope.get(namespace);
            if (!(owner instanceof Namespace found)) {
                throw Values.refuse(owner, "is not a namespace, so its attributes cannot be set");
            }
            found.set(name, value);
        }
    }

    record Several(List<Target> targets) implements Target {
        @Override
        public void assign(Object value, Scope scope) {
            Sandbox.spend(targets.size());
            List<Object> values = Values.unpack(value, targets.size());
            for (int i = 0; i < targets.size(); i++) {
                targets.get(i).assign(values.get(i), scope);
            }
        }
    }
}
