package dev.lungo.text;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextBytesTest {
    private static final String MARK = "\uFEFF";

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void onlyTheLeadingMarkIsDropped(Charset charset) throws IOException {
        for (String text : new String[] {"", "é😀\r\n" + MARK + "\uFFFD"}) {
            byte[] bytes = (MARK + text).getBytes(charset);

            assertThat(TextBytes.decode(bytes, "notes")).isEqualTo(text);
            assertThat(TextBytes.reader(new ByteArrayInputStream(bytes)).readAllAsString())
                    .isEqualTo(text);
        }
    }

    @Test
    void exactUtf8KeepsEveryCharacter() {
        assertThat(TextBytes.decodeExactly((MARK + "a\0").getBytes(UTF_8), "notes"))
                .isEqualTo(MARK + "a\0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            windows-1252   | é | notes is not UTF-8: line 2 has the byte 0xE9
            UTF-16LE       | e | line 1 has a NUL
            X-UTF-32LE-BOM | e | line 1 has a NUL
            """)
    void otherEncodingsAreRefusedEvenInJson(Charset charset, String letter, String words) {
        byte[] bytes = "[\n\"caf%s\"]".formatted(letter).getBytes(charset);

        assertThatThrownBy(() -> TextBytes.decode(bytes, "notes")).hasMessageContaining(words);
        assertThatThrownBy(() -> Json.parse(bytes, "notes")).hasMessageContaining(words);
    }

    @Test
    void halfACharacterOfUtf16IsRefused() {
        byte[] cut = Arrays.copyOf("ab".getBytes(UTF_16), 5);

        assertThatThrownBy(() -> TextBytes.decode(cut, "notes")).hasMessageContaining("notes is not UTF-16");
    }
}
