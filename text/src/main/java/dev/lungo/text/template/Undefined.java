package dev.lungo.text.template;

/**
 * A missing value. It prints as nothing, is false and iterates as empty; any other use is an error. The message is only
 * put together then, because templates probe for missing values all the time.
 */
record Undefined(Reason reason, String owner, String name) {
    enum Reason {
        VARIABLE,
        MEMBER,
        UNSAFE,
        OTHER
    }

    static Undefined variable(String name) {
        return new Undefined(Reason.VARIABLE, "", name);
    }

    static Undefined member(Object owner, String name) {
        return new Undefined(Reason.MEMBER, Values.typeName(owner), name);
    }

    static Undefined unsafe(Object owner, String name) {
        return new Undefined(Reason.UNSAFE, Values.typeName(owner), name);
    }

    static Undefined because(String explanation) {
        return new Undefined(Reason.OTHER, "", explanation);
    }

    static Object require(Object value) {
        if (value instanceof Undefined undefined) {
            throw undefined.error();
        }
        return value;
    }

    TemplateException error() {
        String quoted = TemplateException.quote(name);
        return TemplateException.failure(
                switch (reason) {
                    case VARIABLE -> quoted + " is undefined";
                    case MEMBER -> "'" + owner + " object' has no attribute " + quoted;
                    case UNSAFE -> "access to attribute " + quoted + " of '" + owner + "' object is unsafe";
                    case OTHER -> name;
                });
    }
}
