// Just enough JSON for the arena's messages, which are always well formed. You need not change this file.

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The value is null, a Boolean, a Double, a String, or a List or Map of these. */
record Json(Object value) {
    static Json parse(String text) {
        return new Json(new Parser(text).value());
    }

    static String quote(String text) {
        var quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            quoted.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return quoted.append('"').toString();
    }

    /** A missing field reads as null. */
    Json get(String field) {
        return new Json(((Map<?, ?>) value).get(field));
    }

    <T> List<T> list(Function<Json, T> read) {
        return ((List<?>) value).stream().map(Json::new).map(read).toList();
    }

    String text() {
        return (String) value;
    }

    double number() {
        return (Double) value;
    }

    int integer() {
        return (int) number();
    }

    boolean isTrue() {
        return Boolean.TRUE.equals(value);
    }

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Object value() {
            if (take('{')) {
                var fields = new LinkedHashMap<Object, Object>();
                while (!take('}')) {
                    fields.put(value(), value());
                }
                return fields;
            }
            if (take('[')) {
                var items = new ArrayList<Object>();
                while (!take(']')) {
                    items.add(value());
                }
                return items;
            }
            return take('"') ? string() : word();
        }

        /** Passes over separators, and then over the wanted character if it comes next. */
        private boolean take(char wanted) {
            while (" ,:".indexOf(text.charAt(at)) >= 0) {
                at++;
            }
            boolean found = text.charAt(at) == wanted;
            at += found ? 1 : 0;
            return found;
        }

        private String string() {
            var string = new StringBuilder();
            for (char c; (c = text.charAt(at++)) != '"'; string.append(c)) {
                if (c == '\\' && text.charAt(at) == 'u') {
                    c = (char) Integer.parseInt(text, at + 1, at + 5, 16);
                    at += 5;
                } else if (c == '\\') {
                    c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++)));
                }
            }
            return string.toString();
        }

        private Object word() {
            int start = at;
            while (at < text.length() && " ,]}".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at);
            return switch (word) {
                case "null" -> null;
                case "true", "false" -> Boolean.valueOf(word);
                default -> Double.valueOf(word);
            };
        }
    }
}
