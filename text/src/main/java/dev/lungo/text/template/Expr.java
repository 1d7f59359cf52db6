package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.List;

/** An expression, which evaluates itself. */
interface Expr {
    /** Only for {@link #value}, which counts the step and the depth. */
    Object evaluate(Scope scope);

    default Object value(Scope scope) {
        Sandbox.enter();
        Object value = evaluate(scope);
        Sandbox.leave();
        return value;
    }

    record Constant(Object constant) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return constant;
        }
    }

    record Variable(String name) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return scope.get(name);
        }
    }

    record Sequence(Seq.Kind kind, List<Expr> items) implements Expr {
        /** A list of constants is built once. */
        static Expr of(Seq.Kind kind, List<Expr> items) {
            List<Object> constants = new ArrayList<>();
            for (Expr item : items) {
                if (!(item instanceof Constant constant)) {
                    return new Sequence(kind, items);
                }
                constants.add(constant.constant());
            }
            return new Constant(new Seq(kind, constants));
        }

        @Override
        public Object evaluate(Scope scope) {
            Sandbox.allocateSlots(items.size());
            List<Object> values = new ArrayList<>(items.size());
            for (Expr item : items) {
                values.add(item.value(scope));
            }
            return new Seq(kind, values);
        }
    }

    record Dictionary(List<Expr> keys, List<Expr> values) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            Sandbox.allocateSlots(keys.isEmpty() ? 0 : 1L + keys.size());
            Dict dict = new Dict();
            for (int i = 0; i < keys.size(); i++) {
                dict.put(keys.get(i).value(scope), values.get(i).value(scope));
            }
            return dict;
        }
    }

    record Attribute(Expr owner, String name) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Members.dot(owner.value(scope), name);
        }
    }

    record Item(Expr owner, Expr key) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Members.subscript(owner.value(scope), key.value(scope));
        }
    }

    record Slice(Expr owner, Expr start, Expr stop, Expr step) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Members.slice(owner.value(scope), start.value(scope), stop.value(scope), step.value(scope));
        }
    }

    record Sign(boolean negate, Expr operand) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Arithmetic.sign(negate, operand.value(scope));
        }
    }

    record Not(Expr operand) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return !Values.isTrue(operand.value(scope));
        }
    }

    record Binary(String operator, Expr left, Expr right) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            Object first = left.value(scope);
            return switch (operator) {
                case "and" -> Values.isTrue(first) ? right.value(scope) : first;
                case "or" -> Values.isTrue(first) ? first : right.value(scope);
                case "~" -> Printer.str(first).concat(Printer.str(right.value(scope)));
                default -> Arithmetic.apply(operator, first, right.value(scope));
            };
        }
    }

    /** A chain such as {@code a < b <= c}, with one operand more than operators. */
    record Comparison(List<String> operators, List<Expr> operands) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            Object left = operands.get(0).value(scope);
            for (int i = 0; i < operators.size(); i++) {
                Object right = operands.get(i + 1).value(scope);
                if (!Comparisons.holds(operators.get(i), left, right)) {
                    return false;
                }
                left = right;
            }
            return true;
        }
    }

    record Conditional(Expr condition, Expr then, Expr otherwise) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return (Values.isTrue(condition.value(scope)) ? then : otherwise).value(scope);
        }
    }

    record Call(Expr callee, ArgumentList arguments) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Callable.call(callee.value(scope), arguments.evaluate(scope));
        }
    }

    record Filter(Expr operand, String name, ArgumentList arguments) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Filters.apply(name, operand.value(scope), arguments.evaluate(scope));
        }
    }

    record Is(Expr operand, String name, ArgumentList arguments) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return Predicates.holds(name, operand.value(scope), arguments.evaluate(scope));
        }
    }

    record Closure(Macro.Definition definition) implements Expr {
        @Override
        public Object evaluate(Scope scope) {
            return new Macro(definition, scope.capture());
        }
    }
}
