// Just enough JSON for the arena's messages, which are always well formed. You need not change this file.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// Any value. The members that do not apply to it are false, zero or empty.
struct Json {
    bool is_null = true;
    bool is_true = false;
    double number = 0;
    std::string text;
    std::vector<Json> items;         // of an array, or an object's values
    std::vector<std::string> names;  // of an object's values

    // A missing field reads as null.
    const Json& operator[](const std::string& name) const {
        static const Json null;
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (names[i] == name) return items[i];
        }
        return null;
    }

    int integer() const { return static_cast<int>(number); }

    std::vector<int> integers() const {
        std::vector<int> all;
        for (const Json& item : items) all.push_back(item.integer());
        return all;
    }

    std::vector<std::string> texts() const {
        std::vector<std::string> all;
        for (const Json& item : items) all.push_back(item.text);
        return all;
    }

    static Json parse(const std::string& line) {
        const char* at = line.c_str();
        return read_value(at);
    }

    static std::string quote(const std::string& text) {
        std::string quoted = "\"";
        for (unsigned char c : text) {
            char piece[8];
            std::snprintf(piece, sizeof piece, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
            quoted += piece;
        }
        return quoted + '"';
    }

private:
    // Passes over separators, and then over the wanted character if it comes next.
    static bool take(const char*& at, char wanted) {
        at += std::strspn(at, " ,:");
        if (*at != wanted) return false;
        ++at;
        return true;
    }

    static Json read_value(const char*& at) {
        Json value;
        value.is_null = false;
        if (take(at, '{')) {
            while (!take(at, '}') && *at) {
                value.names.push_back(read_value(at).text);
                value.items.push_back(read_value(at));
            }
        } else if (take(at, '[')) {
            while (!take(at, ']') && *at) value.items.push_back(read_value(at));
        } else if (take(at, '"')) {
            value.text = read_text(at);
        } else {
            value.is_null = *at == 'n';
            value.is_true = *at == 't';
            value.number = std::strtod(at, nullptr);
            at += std::strcspn(at, " ,]}");
        }
        return value;
    }

    // The arena's names are ASCII, so an escape is only passed over, and stays in the text as it was written.
    static std::string read_text(const char*& at) {
        const char* start = at;
        while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
        std::string text(start, at);
        take(at, '"');
        return text;
    }
};
