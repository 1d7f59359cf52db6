package dev.lungo.text.template;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A piece of a template, which runs itself. */
interface Statement {
    enum Flow {
        NEXT,
        BREAK,
        CONTINUE
    }

    int line();

    Flow run(Scope scope, TextBuilder out);

    static Flow runAll(List<Statement> statements, Scope scope, TextBuilder out) {
        for (Statement statement : statements) {
            Sandbox.atLine(statement.line());
            Sandbox.enter();
            Flow flow = statement.run(scope, out);
            Sandbox.leave();
            if (flow != Flow.NEXT) {
                return flow;
            }
        }
        return Flow.NEXT;
    }

    record Output(int line, Expr value) implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            out.append(Printer.str(value.value(scope)));
            return Flow.NEXT;
        }
    }

    record Assign(int line, Target target, Expr value) implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            target.assign(value.value(scope), scope);
            return Flow.NEXT;
        }
    }

    record Jump(int line, Flow flow) implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            return flow;
        }
    }

    record Branch(int line, Expr condition, List<Statement> body) {}

    record If(int line, List<Branch> branches, List<Statement> otherwise) implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            for (Branch branch : branches) {
                Sandbox.atLine(branch.line());
                if (Values.isTrue(branch.condition().value(scope))) {
                    return runAll(branch.body(), scope, out);
                }
            }
            return runAll(otherwise, scope, out);
        }
    }

    /** A {@code with} or {@code generation} block. Its values are computed outside it. */
    record With(int line, List<Assign> assignments, List<Statement> body) implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            Scope inner = new Scope(scope);
            for (Assign assignment : assignments) {
                assignment.target().assign(assignment.value().value(scope), inner);
            }
            return runAll(body, inner, out);
        }
    }

    /** A {@code set} block, or without a target a filter block. The filters read the body as {@link #BODY}. */
    record Capture(int line, @Nullable Target target, Expr filters, List<Statement> body) implements Statement {
        static final Expr.Variable BODY = new Expr.Variable("<body>");

        @Override
        public Flow run(Scope scope, TextBuilder out) {
            Scope inner = new Scope(scope);
            TextBuilder captured = new TextBuilder();
            Flow flow = runAll(body, inner, captured);
            if (flow == Flow.NEXT) {
                Sandbox.atLine(line);
                inner.put(BODY.name(), captured.build());
                Object value = filters.value(inner);
                if (target == null) {
                    out.append(Values.text(value));
                } else {
                    target.assign(value, scope);
                }
            }
            return flow;
        }
    }

    record For(
            int line,
            Target target,
            Expr items,
            @Nullable Expr filter,
            boolean recursive,
            List<Statement> body,
            List<Statement> otherwise)
            implements Statement {
        @Override
        public Flow run(Scope scope, TextBuilder out) {
            return repeat(items.value(scope), 0, filter != null || recursive ? scope.capture() : scope, out);
        }

        private Flow repeat(Object values, int depth, Scope scope, TextBuilder out) {
            Callable recursion = !recursive
                    ? null
                    : arguments -> {
                        TextBuilder nested = new TextBuilder();
                        repeat(arguments.only("loop", "iterable"), depth + 1, scope, nested);
                        return nested.build();
                    };
            Loop loop = new Loop(filtered(values, scope), depth, recursion);
            // As in Jinja, 'else' runs unless some pass reached the end of the body.
            boolean finishedOnce = false;
            for (Object item = loop.advance(); item != null; item = loop.advance()) {
                Sandbox.atLine(line);
                Scope inner = new Scope(scope);
                inner.put("loop", loop);
                target.assign(item, inner);
                Flow flow = runAll(body, inner, out);
                if (flow == Flow.BREAK) {
                    break;
                }
                finishedOnce |= flow == Flow.NEXT;
            }
            return finishedOnce || otherwise.isEmpty() ? Flow.NEXT : runAll(otherwise, new Scope(scope), out);
        }

        private Object filtered(Object values, Scope scope) {
            Expr condition = filter;
            if (condition == null) {
                return values;
            }
            return SequenceFilters.matching(Values.iterate(values).iterator(), item -> {
                Sandbox.atLine(line);
                Sandbox.spend(2);
                Scope inner = new Scope(scope);
                target.assign(item, inner);
                return Values.isTrue(condition.value(inner));
            });
        }
    }
}
