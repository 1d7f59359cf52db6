package dev.lungo.text.template;

import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** C's {@code strftime} in the C locale, for a time without a zone, as Python's {@code datetime.now()} gives. */
final class Strftime {
    private Strftime() {}

    static Text format(Text format, ZonedDateTime time) {
        Sandbox.spend(format.length());
        Cursor in = new Cursor(format.string());
        TextBuilder out = new TextBuilder();
        while (!in.atEnd()) {
            int start = in.at;
            in.takeWhile(c -> c != '%');
            out.append(format, start, in.at);
            start = in.at;
            if (in.take("%")) {
                char flag = in.takeAny("-_0^");
                String field = field(in.peek(), flag, time);
                in.at = Math.min(in.at + 1, format.length());
                Text source = format.substring(start, in.at);
                if (field == null) {
                    out.append(source);
                } else {
                    out.append(flag == '^' ? field.toUpperCase(Locale.ROOT) : field, source.hasLiteral());
                }
            }
        }
        return out.build();
    }

    private static @Nullable String field(char code, char flag, ZonedDateTime time) {
        int weekday = time.getDayOfWeek().getValue();
        int clockHour = (time.getHour() + 11) % 12 + 1;
        return switch (code) {
            case 'A' -> name(time.getDayOfWeek());
            case 'a' -> name(time.getDayOfWeek()).substring(0, 3);
            case 'B' -> name(time.getMonth());
            case 'b', 'h' -> name(time.getMonth()).substring(0, 3);
            case 'Y' -> Integer.toString(time.getYear());
            case 'G' -> Integer.toString(time.get(IsoFields.WEEK_BASED_YEAR));
            case 'C' -> pad(time.getYear() / 100, 2, '0', flag);
            case 'y' -> pad(time.getYear() % 100, 2, '0', flag);
            case 'm' -> pad(time.getMonthValue(), 2, '0', flag);
            case 'd' -> pad(time.getDayOfMonth(), 2, '0', flag);
            case 'e' -> pad(time.getDayOfMonth(), 2, '_', flag);
            case 'j' -> pad(time.getDayOfYear(), 3, '0', flag);
            case 'H' -> pad(time.getHour(), 2, '0', flag);
            case 'k' -> pad(time.getHour(), 2, '_', flag);
            case 'I' -> pad(clockHour, 2, '0', flag);
            case 'l' -> pad(clockHour, 2, '_', flag);
            case 'M' -> pad(time.getMinute(), 2, '0', flag);
            case 'S' -> pad(time.getSecond(), 2, '0', flag);
            case 'f' -> pad(time.getNano() / 1000, 6, '0', flag);
            case 's' -> Long.toString(time.toEpochSecond());
            case 'p' -> time.getHour() < 12 ? "AM" : "PM";
            case 'P' -> time.getHour() < 12 ? "am" : "pm";
            case 'u' -> Integer.toString(weekday);
            case 'w' -> Integer.toString(weekday % 7);
            case 'U' -> pad((time.getDayOfYear() + 6 - weekday % 7) / 7, 2, '0', flag);
            case 'W' -> pad((time.getDayOfYear() + 7 - weekday) / 7, 2, '0', flag);
            case 'V' -> pad(time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), 2, '0', flag);
            case 'F' -> expand("%Y-%m-%d", time);
            case 'D', 'x' -> expand("%m/%d/%y", time);
            case 'T', 'X' -> expand("%H:%M:%S", time);
            case 'R' -> expand("%H:%M", time);
            case 'r' -> expand("%I:%M:%S %p", time);
            case 'c' -> expand("%a %b %e %H:%M:%S %Y", time);
            case 'z', 'Z' -> "";
            case 'n' -> "\n";
            case 't' -> "\t";
            case '%' -> "%";
            default -> null;
        };
    }

    private static String expand(String format, ZonedDateTime time) {
        return format(Text.of(format), time).string();
    }

    /** The constants' names are the English ones, which saves loading locale data. */
    private static String name(Enum<?> constant) {
        return constant.name().charAt(0) + constant.name().substring(1).toLowerCase(Locale.ROOT);
    }

    private static String pad(int value, int width, char usualFlag, char flag) {
        String digits = Integer.toString(value);
        String fill = switch (flag == 0 || flag == '^' ? usualFlag : flag) {
            case '0' -> "0";
            case '_' -> " ";
            default -> "";
        };
        return fill.repeat(Math.max(0, width - digits.length())) + digits;
    }
}
