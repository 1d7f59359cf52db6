package dev.lungo.text.template;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A Python string that knows which of its characters are literal, that is, came from the user.
 *
 * <p>A long concatenation only links its two halves until its characters are needed, so that a template that grows its
 * prompt in a variable takes linear time. Such links never outlive one rendering. Offsets count UTF-16 units and
 * indices count code points, as Python does.
 */
final class Text {
    static final int SMALL_CHARS = 32;
    static final Text EMPTY = of("");

    private final int length;
    private final boolean markup;
    private @Nullable String chars;
    private @Nullable Text left;
    private @Nullable Text right;

    /** Null where all characters are alike, as {@link #literal} says. */
    private @Nullable BitSet mask;

    private boolean literal;

    /** Each code point's offset, or no elements if offsets equal indices. Constants are shared between threads. */
    private volatile int @Nullable [] offsets;

    Text(String chars, boolean literal, @Nullable BitSet mask, boolean markup) {
        this.length = chars.length();
        this.chars = chars;
        this.literal = literal;
        this.mask = mask;
        this.markup = markup;
    }

    private Text(Text left, Text right) {
        this.length = left.length + right.length;
        this.left = left;
        this.right = right;
        this.markup = false;
    }

    /** The template's or the interpreter's own words. */
    static Text of(String chars) {
        return new Text(chars, false, null, false);
    }

    /** Newly built characters, which are paid for here. */
    static Text made(String chars, boolean literal) {
        pay(chars.length());
        return new Text(chars, literal, null, false);
    }

    private static void pay(int chars) {
        if (chars > SMALL_CHARS) {
            Sandbox.checkTextLength(chars);
            Sandbox.allocate(2L * chars);
        }
    }

    /** In UTF-16 units. */
    int length() {
        return length;
    }

    boolean isEmpty() {
        return length == 0;
    }

    String string() {
        if (chars == null) {
            Text flat = new TextBuilder().append(this).build();
            chars = flat.string();
            mask = flat.mask;
            literal = flat.literal;
            left = null;
            right = null;
        }
        return chars;
    }

    boolean isLiteral(int offset) {
        string();
        return mask == null ? literal : mask.get(offset);
    }

    boolean hasLiteral() {
        string();
        return isMixed() || literal;
    }

    boolean isMixed() {
        string();
        return mask != null;
    }

    /** Whether this is the result of {@code safe} or {@code escape}, which escapes whatever is added to it. */
    boolean isMarkup() {
        return markup;
    }

    Text withMarkup(boolean wanted) {
        if (wanted == markup) {
            return this;
        }
        String flat = string();
        return new Text(flat, literal, mask, wanted);
    }

    Text concat(Text other) {
        if (isEmpty() || other.isEmpty()) {
            return (isEmpty() ? other : this).withMarkup(false);
        } else if (length + other.length <= SMALL_CHARS) {
            return new TextBuilder().append(this).append(other).build();
        }
        Sandbox.checkTextLength((long) length + other.length);
        Sandbox.allocateSlots(1);
        return new Text(this, other);
    }

    void appendTo(TextBuilder out) {
        if (chars != null) {
            out.append(this, 0, length);
            return;
        }
        Deque<Text> pending = new ArrayDeque<>();
        pending.push(this);
        while (!pending.isEmpty()) {
            Text next = pending.pop();
            if (next.left != null && next.right != null) {
                pending.push(next.right);
                pending.push(next.left);
            } else {
                out.append(next, 0, next.length);
            }
        }
    }

    Text substring(int from, int to) {
        if (from == 0 && to == length) {
            return this;
        } else if (isMixed()) {
            return new TextBuilder().append(this, from, to).build().withMarkup(markup);
        }
        pay(to - from);
        return new Text(string().substring(from, to), literal, null, markup);
    }

    int codePoints() {
        int[] table = offsetTable();
        return table.length == 0 ? length : table.length - 1;
    }

    int offsetOf(int index) {
        int[] table = offsetTable();
        return table.length == 0 ? index : table[index];
    }

    int indexOf(int offset) {
        int[] table = offsetTable();
        return table.length == 0 ? offset : Math.abs(Arrays.binarySearch(table, offset));
    }

    Text character(int index) {
        return substring(offsetOf(index), offsetOf(index + 1));
    }

    private int[] offsetTable() {
        int[] table = offsets;
        if (table == null) {
            String flat = string();
            Sandbox.scan(length);
            int count = flat.codePointCount(0, length);
            table = new int[count == length ? 0 : count + 1];
            Sandbox.allocate(4L * table.length);
            for (int i = 1; i < table.length; i++) {
                table[i] = table[i - 1] + Character.charCount(flat.codePointAt(table[i - 1]));
            }
            offsets = table;
        }
        return table;
    }
}
