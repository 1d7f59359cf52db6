package dev.lungo.text.template;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Parses expressions by recursive descent, with Jinja's precedence, in which filters bind tighter than any operator. */
final class ExpressionParser {
    private static final Set<String> COMPARISONS = Set.of("==", "!=", "<", "<=", ">", ">=", "in");

    /** From loosest to tightest. All group to the left, even powers. */
    private static final List<Set<String>> ARITHMETIC =
            List.of(Set.of("+", "-"), Set.of("~"), Set.of("*", "/", "//", "%"), Set.of("**"));

    private static final Set<String> SPECIALS = Set.of("varargs", "kwargs", "caller");
    private static final Expr NONE = new Expr.Constant(None.NONE);

    private final Tokens in;

    /** The special names that the macro being parsed has read so far. */
    Set<String> specials = new HashSet<>();

    ExpressionParser(Tokens in) {
        this.in = in;
    }

    /** An expression, or several with commas as a tuple. */
    Expr tuple(boolean withConditional) {
        Expr first = withConditional ? expression() : or();
        if (!in.peek().is(",")) {
            return first;
        }
        List<Expr> items = new ArrayList<>(List.of(first));
        while (in.take(",") && !in.at(Token.Kind.TAG_END) && !in.peek().is(")")) {
            items.add(withConditional ? expression() : or());
        }
        return Expr.Sequence.of(Seq.Kind.TUPLE, items);
    }

    Expr expression() {
        Sandbox.enter();
        Expr result = or();
        while (in.take("if")) {
            Expr condition = or();
            Expr otherwise = in.take("else")
                    ? expression()
                    : new Expr.Constant(Undefined.because("an inline 'if' was false and has no 'else'"));
            result = new Expr.Conditional(condition, result, otherwise);
        }
        Sandbox.leave();
        return result;
    }

    private Expr or() {
        Expr left = and();
        while (in.take("or")) {
            left = new Expr.Binary("or", left, and());
        }
        return left;
    }

    private Expr and() {
        Expr left = not();
        while (in.take("and")) {
            left = new Expr.Binary("and", left, not());
        }
        return left;
    }

    private Expr not() {
        Sandbox.enter();
        Expr result = in.take("not") ? new Expr.Not(not()) : comparison();
        Sandbox.leave();
        return result;
    }

    private Expr comparison() {
        List<String> operators = new ArrayList<>();
        List<Expr> operands = new ArrayList<>(List.of(arithmetic(0)));
        while (atAny(COMPARISONS) || (in.peek().is("not") && in.peekSecond().is("in"))) {
            operators.add(in.take("not") && in.take("in") ? "not in" : in.next().text());
            operands.add(arithmetic(0));
        }
        return operators.isEmpty() ? operands.get(0) : new Expr.Comparison(operators, operands);
    }

    private boolean atAny(Set<String> words) {
        return (in.at(Token.Kind.OPERATOR) || in.at(Token.Kind.NAME))
                && words.contains(in.peek().text());
    }

    private Expr arithmetic(int level) {
        if (level == ARITHMETIC.size()) {
            return filtersAndTests(signed());
        }
        Expr left = arithmetic(level + 1);
        while (atAny(ARITHMETIC.get(level))) {
            left = new Expr.Binary(in.next().text(), left, arithmetic(level + 1));
        }
        return left;
    }

    private Expr signed() {
        Sandbox.enter();
        Expr result = in.peek().is("-") || in.peek().is("+")
                ? new Expr.Sign(in.next().is("-"), signed())
                : postfix(primary());
        Sandbox.leave();
        return result;
    }

    private Expr primary() {
        if (in.at(Token.Kind.NAME)) {
            return named(in.name());
        } else if (in.at(Token.Kind.STRING)) {
            StringBuilder adjacent = new StringBuilder();
            while (in.at(Token.Kind.STRING)) {
                adjacent.append(in.next().text());
            }
            return new Expr.Constant(Text.of(adjacent.toString()));
        } else if (in.at(Token.Kind.INTEGER)) {
            String digits = in.next().text().replace("_", "");
            int radix = digits.length() > 2 ? Numbers.radixOfPrefix(digits.charAt(1)) : 10;
            return new Expr.Constant(Int.checked(new BigInteger(digits.substring(radix == 10 ? 0 : 2), radix), false));
        } else if (in.at(Token.Kind.FLOAT)) {
            return new Expr.Constant(real(in.next()));
        } else if (in.take("(")) {
            Expr inner = in.peek().is(")") ? Expr.Sequence.of(Seq.Kind.TUPLE, List.of()) : tuple(true);
            in.expect(")");
            return inner;
        } else if (in.take("[")) {
            List<Expr> items = new ArrayList<>();
            while (in.hasItem(items.isEmpty(), "]")) {
                items.add(expression());
            }
            return Expr.Sequence.of(Seq.Kind.LIST, items);
        } else if (in.take("{")) {
            return dictionary();
        }
        throw in.unexpected("an expression");
    }

    private static Real real(Token token) {
        try {
            return new Real(Double.parseDouble(token.text().replace("_", "")), false);
        } catch (NumberFormatException e) {
            throw TemplateException.syntax(token.line(), token.describe() + " is not a number");
        }
    }

    private Expr named(String name) {
        if (SPECIALS.contains(name)) {
            specials.add(name);
        }
        return switch (name) {
            case "true", "True" -> new Expr.Constant(true);
            case "false", "False" -> new Expr.Constant(false);
            case "none", "None" -> NONE;
            default -> new Expr.Variable(name);
        };
    }

    private Expr dictionary() {
        List<Expr> keys = new ArrayList<>();
        List<Expr> values = new ArrayList<>();
        while (in.hasItem(keys.isEmpty(), "}")) {
            keys.add(expression());
            in.expect(":");
            values.add(expression());
        }
        return new Expr.Dictionary(keys, values);
    }

    private Expr postfix(Expr operand) {
        Expr result = operand;
        while (true) {
            if (in.take(".")) {
                result = in.at(Token.Kind.INTEGER)
                        ? new Expr.Item(result, primary())
                        : new Expr.Attribute(result, in.name());
            } else if (in.take("[")) {
                result = subscript(result);
                in.expect("]");
            } else if (in.peek().is("(")) {
                result = new Expr.Call(result, arguments());
            } else {
                return result;
            }
        }
    }

    private Expr subscript(Expr owner) {
        Expr start = in.peek().is(":") ? NONE : tuple(true);
        if (!in.take(":")) {
            return new Expr.Item(owner, start);
        }
        Expr stop = in.peek().is(":") || in.peek().is("]") ? NONE : expression();
        Expr step = in.take(":") && !in.peek().is("]") ? expression() : NONE;
        return new Expr.Slice(owner, start, stop, step);
    }

    private Expr filtersAndTests(Expr operand) {
        Expr result = operand;
        while (true) {
            if (in.take("|")) {
                result = filter(result);
            } else if (in.take("is")) {
                result = in.take("not") ? new Expr.Not(test(result)) : test(result);
            } else if (in.peek().is("(")) {
                result = new Expr.Call(result, arguments());
            } else {
                return result;
            }
        }
    }

    Expr filter(Expr operand) {
        return new Expr.Filter(operand, dottedName(), arguments());
    }

    private Expr test(Expr operand) {
        String name = dottedName();
        Token next = in.peek();
        boolean hasBareArgument = switch (next.kind()) {
            case STRING, INTEGER, FLOAT -> true;
            case NAME -> !next.is("else") && !next.is("or") && !next.is("and");
            default -> next.is("[") || next.is("{");
        };
        return new Expr.Is(
                operand, name, hasBareArgument ? ArgumentList.EMPTY.with("", postfix(primary())) : arguments());
    }

    private String dottedName() {
        StringBuilder name = new StringBuilder(in.name());
        while (in.take(".")) {
            name.append('.').append(in.name());
        }
        return name.toString();
    }

    /** Arguments in parentheses, if there are any. */
    private ArgumentList arguments() {
        if (!in.take("(")) {
            return ArgumentList.EMPTY;
        }
        List<ArgumentList.Argument> arguments = new ArrayList<>();
        boolean onlyNamed = false;
        while (in.hasItem(arguments.isEmpty(), ")")) {
            String name = "";
            if (in.peek().is("*") || in.peek().is("**")) {
                name = in.next().text();
            } else if (in.at(Token.Kind.NAME) && in.peekSecond().is("=")) {
                name = in.name();
                in.expect("=");
            } else if (onlyNamed) {
                throw in.error("a positional argument follows a keyword or starred one");
            }
            onlyNamed = !name.isEmpty();
            arguments.add(new ArgumentList.Argument(name, expression()));
        }
        return new ArgumentList(arguments);
    }
}
