package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextPatternTest {
    private static List<String> matches(String regex, String text) {
        List<String> found = new ArrayList<>();
        TextPattern.regex(regex).scan(text, (from, to, matched) -> {
            if (matched) {
                found.add(text.substring(from, to));
            }
        });
        return found;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(a)\\1",
                "\\h",
                "\\w",
                "\\b",
                "[[:alpha:]]",
                "\\p{Punct}",
                "(?m:.)",
                "(?i)a",
                "(?i:[a-z])",
                "(?i:é)",
                "a{1,3}+",
                "a{2}?",
                "(a|)(b?)",
                "(?=a)*",
                "(a",
                "a)",
                "[a",
                "a\\",
                "\\xE9",
                "a{x}",
                "\\p{L"
            })
    void syntaxThatJavaMightMisreadIsRefused(String regex) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TextPattern.regex(regex))
                .withMessageContaining(regex)
                .withMessageContaining("does not support");
    }

    @Test
    void deepAndLongPatternsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TextPattern.regex("(".repeat(1000) + "a" + ")".repeat(1000)))
                .withMessageContaining("nesting");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TextPattern.regex("a".repeat(100_000)))
                .withMessageContaining("4096 characters");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(a+)+b", "(a|aa)+b", "a*a*a*a*a*b", "a+b", "(a|bc)+"})
    void runawayMatchingEndsInAnError(String regex) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> matches(regex, "a".repeat(100_000)))
                .withMessageContaining("too much work");
    }

    @Test
    void caseFoldingIsUnicodes() {
        assertThat(matches("(?i:s|i)", "sSſiIıİ")).containsExactly("s", "S", "ſ", "i", "I");
    }

    @Test
    void aMatchNeverStartsInsideASurrogatePair() {
        assertThat(matches("(?=😀)|[^😀]", "😀a")).containsExactly("", "a");
    }
}
