package dev.lungo.cuda.headers;

import static java.util.stream.Collectors.joining;

import dev.lungo.cuda.link.NativeFunction;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * One thing that a binding says of a header, as a line of C++ that compiles only if it is true. The words that the
 * lines use are defined in {@code claims.h}.
 */
record Claim(String subject, String code) {
    /** Of an enum of functions, or of a class of constants and structs. */
    static List<Claim> madeBy(Class<?> binding) {
        return binding.isEnum()
                ? Arrays.stream(binding.getEnumConstants())
                        .flatMap(function -> ofFunction((NativeFunction) function))
                        .toList()
                : Arrays.stream(binding.getDeclaredFields())
                        .filter(field -> !field.isSynthetic())
                        .flatMap(Claim::ofField)
                        .toList();
    }

    private static Stream<Claim> ofFunction(NativeFunction function) {
        String symbol = function.name();
        String plainName = symbol.replaceFirst("(_v\\d+)?(_pt[sd][sz])?$", "");
        String letters = (function.result() + function.parameters())
                .chars()
                .mapToObj("'%c'"::formatted)
                .collect(joining(", "));
        return Stream.of(
                new Claim(symbol + " as a symbol", "EXPORTED(%s);".formatted(symbol)),
                asserting(
                        symbol + " as what " + plainName + " expands to",
                        "same(EXPANSION(%s), \"%s\")".formatted(plainName, symbol)),
                asserting(
                        "the signature of " + symbol,
                        "std::is_same_v<decltype(letters_of(%s)), Letters<%s>>".formatted(symbol, letters)));
    }

    private static Stream<Claim> ofField(Field field) {
        String name = field.getName();
        return switch (valueOf(field)) {
            case Integer value -> Stream.of(equal("the value of " + name, name, value));
            case Long value -> Stream.of(equal("the value of " + name, name, value));
            case GroupLayout struct -> {
                List<Claim> claims = new ArrayList<>();
                claims.add(equal("the size of " + name, "sizeof(" + name + ")", struct.byteSize()));
                claims.add(asserting(
                        "the alignment of " + name, "alignof(%s) <= %s".formatted(name, struct.byteAlignment())));
                addMembers(name, "", 0, struct, claims);
                yield claims.stream();
            }
            default ->
                throw new IllegalArgumentException(
                        field + " cannot be held to a header: it is no int, long or struct layout.");
        };
    }

    private static void addMembers(String struct, String prefix, long start, GroupLayout group, List<Claim> claims) {
        for (MemoryLayout member : group.memberLayouts()) {
            if (member instanceof PaddingLayout) {
                continue;
            }
            String name =
                    member.name().orElseThrow(() -> new IllegalArgumentException(struct + " has a nameless member."));
            String path = prefix + name;
            String subject = struct + "." + path;
            String type = "decltype(std::declval<%s>().%s)".formatted(struct, path);
            long offset = start + group.byteOffset(MemoryLayout.PathElement.groupElement(name));
            claims.add(equal("the offset of " + subject, "offsetof(%s, %s)".formatted(struct, path), offset));
            claims.add(equal("the size of " + subject, "sizeof(" + type + ")", member.byteSize()));
            if (member instanceof ValueLayout value) {
                boolean floating = value.carrier() == float.class || value.carrier() == double.class;
                claims.add(asserting(
                        "the kind of " + subject, "std::is_floating_point_v<%s> == %s".formatted(type, floating)));
            } else if (member instanceof GroupLayout inner) {
                addMembers(struct, path + ".", offset, inner, claims);
            }
        }
    }

    private static Claim equal(String subject, String expression, long value) {
        return asserting(subject, "static_cast<long long>(%s) == %sLL".formatted(expression, value));
    }

    private static Claim asserting(String subject, String condition) {
        return new Claim(subject, "static_assert(" + condition + ");");
    }

    private static Object valueOf(Field field) {
        try {
            field.setAccessible(true);
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
