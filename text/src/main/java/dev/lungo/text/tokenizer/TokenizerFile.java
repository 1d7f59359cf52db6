package dev.lungo.text.tokenizer;

import dev.lungo.text.Json;
import dev.lungo.text.TextBytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/**
 * A parsed {@code tokenizer.json}. The vocabulary and the merges, which are nearly all of it, go straight into flat
 * tables: as maps and lists they would take several times the memory and time.
 */
final class TokenizerFile {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Json.MAX_DEPTH)
                    .build())
            .build();

    private final TokenTable tokens = new TokenTable();
    private final StringPool mergeParts = new StringPool();
    private double[] scores = new double[16];
    private int scoreCount;
    private final Section settings;

    TokenizerFile(Path file) throws IOException {
        if (Files.size(file) > Json.MAX_BYTES) {
            throw new IllegalArgumentException("It is larger than the %d MB allowed.".formatted(Json.MAX_BYTES >> 20));
        }
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), TextBytes.reader(in))) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IllegalArgumentException("It should hold a JSON object. Download it again.");
            }
            settings = Section.of("tokenizer", root(parser));
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException("It has more text after its JSON object.");
            }
        } catch (CharacterCodingException e) {
            throw notText(e);
        } catch (JacksonException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                throw notText(e);
            }
            throw new IllegalArgumentException(
                    "It is not valid JSON (%s). Download it again.".formatted(e.getOriginalMessage()), e);
        }
    }

    private static IllegalArgumentException notText(Exception cause) {
        return new IllegalArgumentException("It is not UTF-8. Save it as UTF-8, or download it again.", cause);
    }

    /** Everything but the model's vocabulary and merges. */
    Section settings() {
        return settings;
    }

    TokenTable tokens() {
        return tokens;
    }

    /** By id; empty unless the vocabulary is a list of tokens with scores. */
    double[] scores() {
        return Arrays.copyOf(scores, scoreCount);
    }

    StringPool mergeParts() {
        return mergeParts;
    }

    private Map<String, @Nullable Object> root(JsonParser parser) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            boolean isModel = parser.nextToken() == JsonToken.START_OBJECT && name.equals("model");
            members.put(name, isModel ? model(parser) : Json.value(parser));
        }
        return members;
    }

    private Map<String, @Nullable Object> model(JsonParser parser) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken first = parser.nextToken();
            if (name.equals("vocab") && first == JsonToken.START_OBJECT) {
                for (String token = parser.nextName(); token != null; token = parser.nextName()) {
                    addToken(token, parser);
                }
            } else if (name.equals("vocab") && first == JsonToken.START_ARRAY) {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    addScoredToken(parser);
                }
            } else if (name.equals("merges") && first == JsonToken.START_ARRAY) {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    addMerge(parser);
                }
                // Old files name no type, but each model has a member that the others lack.
                members.putIfAbsent("type", "BPE");
            } else {
                members.put(name, Json.value(parser));
            }
        }
        if (scoreCount > 0) {
            members.putIfAbsent("type", "Unigram");
        } else if (members.containsKey("max_input_chars_per_word")) {
            members.putIfAbsent("type", "WordPiece");
        }
        return members;
    }

    private void addToken(String token, JsonParser parser) {
        if (parser.nextToken() != JsonToken.VALUE_NUMBER_INT) {
            throw new IllegalArgumentException(
                    "The id of token " + Section.quote(token) + " should be a whole number.");
        }
        tokens.add(token, parser.getIntValue());
    }

    private void addScoredToken(JsonParser parser) {
        if (parser.currentToken() != JsonToken.START_ARRAY || parser.nextToken() != JsonToken.VALUE_STRING) {
            throw notScored();
        }
        tokens.add(parser.getString(), scoreCount);
        if (!parser.nextToken().isNumeric()) {
            throw notScored();
        }
        if (scoreCount == scores.length) {
            scores = Arrays.copyOf(scores, scoreCount * 2);
        }
        scores[scoreCount] = parser.getDoubleValue();
        if (parser.nextToken() != JsonToken.END_ARRAY) {
            throw notScored();
        }
        scoreCount++;
    }

    private IllegalArgumentException notScored() {
        return new IllegalArgumentException("Entry " + scoreCount + " of model.vocab should be a token and its score.");
    }

    private void addMerge(JsonParser parser) {
        if (parser.currentToken() == JsonToken.VALUE_STRING) {
            MergeTable.addParts(parser.getString(), mergeParts);
            return;
        }
        int rank = mergeParts.count() / 2;
        if (parser.currentToken() != JsonToken.START_ARRAY
                || !addPart(parser)
                || !addPart(parser)
                || parser.nextToken() != JsonToken.END_ARRAY) {
            throw new IllegalArgumentException("Merge " + rank + " should be a string or a pair of strings.");
        }
    }

    private boolean addPart(JsonParser parser) {
        if (parser.nextToken() != JsonToken.VALUE_STRING) {
            return false;
        }
        char[] characters = parser.getStringCharacters();
        mergeParts.add(characters, parser.getStringOffset(), parser.getStringOffset() + parser.getStringLength());
        return true;
    }
}
