package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A macro, or the body of a {@code call} block, with the scope that it was defined in. */
record Macro(Definition definition, Scope scope) implements Callable {
    record Parameter(String name, @Nullable Expr fallback) {}

    /** @param specials those of {@code varargs}, {@code kwargs} and {@code caller} that the body reads */
    record Definition(String name, List<Parameter> parameters, Set<String> specials, List<Statement> body) {}

    @Override
    public Object call(Arguments arguments) {
        Scope inner = new Scope(scope);
        bind(arguments, inner);
        int line = Sandbox.line();
        TextBuilder out = new TextBuilder();
        Statement.runAll(definition.body(), inner, out);
        Sandbox.atLine(line);
        return out.build();
    }

    @Override
    public @Nullable Object attribute(String name) {
        return name.equals("name") ? Text.of(definition.name()) : null;
    }

    private void bind(Arguments arguments, Scope inner) {
        List<Parameter> parameters = definition.parameters();
        List<Object> positional = arguments.positional();
        Sandbox.spend(4L + parameters.size());
        Set<String> taken = new HashSet<>();
        List<Parameter> missing = new ArrayList<>();
        for (int i = 0; i < parameters.size(); i++) {
            String name = parameters.get(i).name();
            Object value = i < positional.size()
                    ? positional.get(i)
                    : arguments.named().named(name);
            if (value == null) {
                missing.add(parameters.get(i));
            } else if (i >= positional.size()) {
                taken.add(name);
            }
            inner.put(name, value == null ? Undefined.variable(name) : value);
        }
        if (definition.specials().contains("caller")) {
            Object caller = arguments.named().named("caller");
            inner.put("caller", caller == null ? Undefined.variable("caller") : caller);
            taken.add("caller");
        }
        bindExtraPositions(
                positional.subList(Math.min(parameters.size(), positional.size()), positional.size()), inner);
        bindExtraNames(arguments.named(), taken, inner);
        for (Parameter parameter : missing) {
            if (parameter.fallback() != null) {
                inner.put(parameter.name(), parameter.fallback().value(inner));
            }
        }
    }

    private void bindExtraPositions(List<Object> extra, Scope inner) {
        if (definition.specials().contains("varargs")) {
            Sandbox.allocateSlots(extra.size());
            inner.put("varargs", new Seq(Seq.Kind.TUPLE, extra));
        } else if (!extra.isEmpty()) {
            throw TemplateException.failure("the macro '" + definition.name() + "' takes at most "
                    + definition.parameters().size() + " argument(s)");
        }
    }

    private void bindExtraNames(Dict named, Set<String> taken, Scope inner) {
        boolean accepted = definition.specials().contains("kwargs");
        Dict extra = new Dict();
        for (Dict.Entry entry : named.entries()) {
            String name = Values.text(entry.key()).string();
            if (taken.contains(name)) {
                continue;
            } else if (!accepted) {
                throw TemplateException.failure("the macro '" + definition.name() + "' takes no keyword argument "
                        + TemplateException.quote(name));
            }
            Sandbox.allocateSlots(2);
            extra.put(entry.key(), entry.value());
        }
        if (accepted) {
            inner.put("kwargs", extra);
        }
    }
}
