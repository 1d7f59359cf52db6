package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Parses tags and their bodies into statements. */
final class Parser {
    private static final Set<String> CONSTANTS = Set.of("true", "True", "false", "False", "none", "None");

    private final Tokens in;
    private final ExpressionParser expressions;
    private boolean inLoop;

    /** The name of the tag that ended the last body. */
    private String closer = "";

    Parser(Tokens in) {
        this.in = in;
        this.expressions = new ExpressionParser(in);
    }

    List<Statement> template() {
        return statements(List.of());
    }

    /** Ends the opening tag, and reads on through the name of one of the closing tags. */
    private List<Statement> body(String... closers) {
        in.take(":");
        in.endTag();
        Sandbox.enter();
        List<Statement> body = statements(List.of(closers));
        Sandbox.leave();
        return body;
    }

    private List<Statement> statements(List<String> closers) {
        int openLine = Sandbox.line();
        List<Statement> statements = new ArrayList<>();
        while (!in.at(Token.Kind.END)) {
            Token token = in.next();
            if (token.kind() == Token.Kind.DATA) {
                statements.add(new Statement.Output(token.line(), new Expr.Constant(Text.of(token.text()))));
                continue;
            } else if (token.kind() == Token.Kind.OUTPUT_START) {
                statements.add(new Statement.Output(token.line(), expressions.tuple(true)));
            } else {
                String tag = in.name();
                if (closers.contains(tag)) {
                    closer = tag;
                    return statements;
                }
                statements.add(statement(tag, token.line(), closers));
            }
            in.endTag();
        }
        if (!closers.isEmpty()) {
            throw TemplateException.syntax(openLine, "this block has no '" + closers.getLast() + "'");
        }
        return statements;
    }

    private Statement statement(String tag, int line, List<String> closers) {
        return switch (tag) {
            case "if" -> conditional(line);
            case "for" -> loop(line);
            case "set" -> assignment(line);
            case "macro" -> {
                String name = assignableName();
                yield new Statement.Assign(line, new Target.Name(name), closure(name, parameters(), "endmacro"));
            }
            case "call" -> call(line);
            case "filter" ->
                new Statement.Capture(
                        line, null, filters(expressions.filter(Statement.Capture.BODY)), body("endfilter"));
            case "with" -> with(line);
            case "generation" -> new Statement.With(line, List.of(), bodyOutsideLoop("endgeneration"));
            case "print" -> new Statement.Output(line, expressions.expression());
            case "break", "continue" -> {
                if (!inLoop) {
                    throw TemplateException.syntax(line, "'" + tag + "' is outside a loop");
                }
                yield new Statement.Jump(line, tag.equals("break") ? Statement.Flow.BREAK : Statement.Flow.CONTINUE);
            }
            default ->
                throw TemplateException.syntax(
                        line,
                        "the tag " + TemplateException.quote(tag) + " is unknown or misplaced"
                                + (closers.isEmpty() ? "" : ", and '" + closers.getLast() + "' is still missing"));
        };
    }

    private Statement conditional(int line) {
        List<Statement.Branch> branches = new ArrayList<>();
        do {
            branches.add(
                    new Statement.Branch(in.peek().line(), expressions.tuple(false), body("elif", "else", "endif")));
        } while (closer.equals("elif"));
        return new Statement.If(line, branches, closer.equals("else") ? body("endif") : List.of());
    }

    private Statement loop(int line) {
        Target target = targets(false);
        in.expect("in");
        Expr items = expressions.tuple(false);
        Expr filter = in.take("if") ? expressions.expression() : null;
        boolean recursive = in.take("recursive");
        boolean wasInLoop = inLoop;
        inLoop = true;
        List<Statement> body = body("else", "endfor");
        inLoop = wasInLoop && !recursive;
        List<Statement> otherwise = closer.equals("else") ? body("endfor") : List.of();
        inLoop = wasInLoop;
        return new Statement.For(line, target, items, filter, recursive, body, otherwise);
    }

    private Statement assignment(int line) {
        Target target = targets(true);
        return in.take("=")
                ? new Statement.Assign(line, target, expressions.tuple(true))
                : new Statement.Capture(line, target, filters(Statement.Capture.BODY), body("endset"));
    }

    private Expr filters(Expr operand) {
        Expr result = operand;
        while (in.take("|")) {
            result = expressions.filter(result);
        }
        return result;
    }

    private Statement with(int line) {
        List<Statement.Assign> assignments = new ArrayList<>();
        while (!in.at(Token.Kind.TAG_END)) {
            if (!assignments.isEmpty()) {
                in.expect(",");
            }
            Target target = targets(false);
            in.expect("=");
            assignments.add(new Statement.Assign(line, target, expressions.expression()));
        }
        return new Statement.With(line, assignments, body("endwith"));
    }

    private Statement call(int line) {
        List<Macro.Parameter> parameters = in.peek().is("(") ? parameters() : List.of();
        if (!(expressions.expression() instanceof Expr.Call call)) {
            throw TemplateException.syntax(line, "'call' needs a call of a macro");
        }
        Expr caller = closure("caller", parameters, "endcall");
        return new Statement.Output(
                line, new Expr.Call(call.callee(), call.arguments().with("caller", caller)));
    }

    private Expr closure(String name, List<Macro.Parameter> parameters, String endTag) {
        Set<String> outer = expressions.specials;
        Set<String> specials = new HashSet<>();
        expressions.specials = specials;
        List<Statement> body = bodyOutsideLoop(endTag);
        outer.addAll(specials);
        expressions.specials = outer;
        for (Macro.Parameter parameter : parameters) {
            specials.remove(parameter.name());
        }
        return new Expr.Closure(new Macro.Definition(name, parameters, specials, body));
    }

    private List<Statement> bodyOutsideLoop(String endTag) {
        boolean wasInLoop = inLoop;
        inLoop = false;
        List<Statement> body = body(endTag);
        inLoop = wasInLoop;
        return body;
    }

    private List<Macro.Parameter> parameters() {
        in.expect("(");
        List<Macro.Parameter> parameters = new ArrayList<>();
        while (in.hasItem(parameters.isEmpty(), ")")) {
            String name = assignableName();
            Expr fallback = in.take("=") ? expressions.expression() : null;
            if (fallback == null
                    && !parameters.isEmpty()
                    && parameters.getLast().fallback() != null) {
                throw in.error("a parameter without a default follows one with a default");
            }
            parameters.add(new Macro.Parameter(name, fallback));
        }
        return parameters;
    }

    private Target targets(boolean withMembers) {
        Sandbox.enter();
        List<Target> targets = new ArrayList<>(List.of(target(withMembers)));
        boolean several = in.peek().is(",");
        while (in.take(",") && !in.peek().is(")")) {
            targets.add(target(withMembers));
        }
        Sandbox.leave();
        return several ? new Target.Several(targets) : targets.get(0);
    }

    private Target target(boolean withMembers) {
        if (in.take("(")) {
            Target inner = targets(false);
            in.expect(")");
            return inner;
        }
        String name = assignableName();
        return withMembers && in.take(".") ? new Target.Member(name, Text.of(in.name())) : new Target.Name(name);
    }

    private String assignableName() {
        String name = in.name();
        if (CONSTANTS.contains(name)) {
            throw in.error("'" + name + "' cannot be assigned to");
        }
        return name;
    }
}
