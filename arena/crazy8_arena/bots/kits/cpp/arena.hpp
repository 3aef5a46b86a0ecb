// Talks to the arena for bot.cpp, in lines of JSON. You need not change this file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "json.hpp"

// Cards and suits are names, like "8H" and "H", and empty where there is none. Seats count from 0.

struct Action {
    std::string kind;   // "play", "draw", "pass", "take" or "name_suit"
    std::string card;   // the one played
    std::string suit;   // the one named, as with a wild card
    bool call = false;  // whether "last card" is called
    bool more = false;  // the turn goes on with another card of this rank; only some variants allow it

    bool operator==(const Action& it) const {
        return kind == it.kind && card == it.card && suit == it.suit && call == it.call && more == it.more;
    }
};

struct Event {
    std::string type;  // "deal", "play", "draw", "pass", "penalty", "name_suit", "reshuffle" or "round_end"
    int seat;          // -1 if it is nobody's
    std::string card;  // the one played, or drawn by you
    std::string suit;  // the one named
    Json all;          // the rest, as in all["starter"].text
};

// A choice to make.
struct Turn {
    std::vector<std::string> hand;
    std::vector<Action> legal;  // two or more, plays first
    std::string top;            // of the discard pile
    std::string suit;           // to follow; empty while the dealer has yet to name one
    bool top_is_wild;           // it was played as a wild, so its rank cannot be followed
    std::vector<int> counts;    // hand sizes by seat
    int stock;                  // cards in the stock
    std::vector<int> scores;    // totals by seat
    int direction;              // 1 while play moves to higher seats, else -1
    int pick_up;                // cards you must take unless you pass the pick-up on or cancel it
    int drawn;                  // cards you have drawn in this turn
    int played;                 // cards you have played in this turn, each with more; above 0, you must play another
    int dealer;
    int round;
    int move;                   // moves made so far in this game, by everyone
    std::vector<Event> events;  // since your last turn in this game
};

struct Card {
    std::string name, rank, suit;
    int points, wild_points;  // what it costs when it is left in a hand
};

// What is the same in all your games.
struct Setup {
    int players;
    int seat;  // yours
    std::vector<std::string> suits;
    std::map<std::string, Card> cards;  // by name: setup->cards.at("8H").suit is "H"
    Json rules;                         // the variant's settings, as in rules["must_play"].is_true
    Json params;                        // the [params] of bot.toml, as in params["keep"].number
    int move_ms;                        // the time that you may take for a choice, on average
    int reserve_ms;                     // the most that you may take for one
};

// Your side of one game. The members are set after the constructor has run.
struct Player {
    const Setup* setup = nullptr;
    std::mt19937_64 random;  // seeded from the game's seed, so that tournaments repeat exactly
    std::string note;        // set it to see the text beside this move in the replay

    virtual ~Player() = default;
    virtual Action choose(const Turn& turn) = 0;
};

inline Setup read_setup(const Json& it) {
    Setup setup{it["players"].integer(), it["seat"].integer(), it["suits"].texts(), {}, it["rules"],
                it["params"], it["move_ms"].integer(), it["reserve_ms"].integer()};
    for (const Json& card : it["cards"].items) {
        setup.cards[card["name"].text] = {card["name"].text, card["rank"].text, card["suit"].text,
                                          card["points"].integer(), card["wild_points"].integer()};
    }
    return setup;
}

inline Turn read_turn(const Json& it) {
    Turn turn{it["hand"].texts(), {}, it["top"].text, it["suit"].text, it["top_is_wild"].is_true,
              it["counts"].integers(), it["stock"].integer(), it["scores"].integers(), it["direction"].integer(),
              it["pick_up"].integer(), it["drawn"].integer(), it["played"].integer(), it["dealer"].integer(),
              it["round"].integer(), it["move"].integer(), {}};
    for (const Json& action : it["legal"].items) {
        turn.legal.push_back({action["kind"].text, action["card"].text, action["suit"].text, action["call"].is_true,
                              action["more"].is_true});
    }
    for (const Json& event : it["events"].items) {
        int seat = event["seat"].is_null ? -1 : event["seat"].integer();
        turn.events.push_back({event["type"].text, seat, event["card"].text, event["suit"].text, event});
    }
    return turn;
}

// An exception in choose costs one game, and `arena logs` shows it.
inline std::string answer(Player& player, const Turn& turn) {
    std::string problem = "choose returned an action that is not one of turn.legal";
    player.note.clear();
    try {
        auto chosen = std::find(turn.legal.begin(), turn.legal.end(), player.choose(turn));
        if (chosen != turn.legal.end()) {
            std::string note = player.note.empty() ? "" : ", \"note\": " + Json::quote(player.note);
            return "{\"choice\": " + std::to_string(chosen - turn.legal.begin()) + note + "}";
        }
    } catch (const std::exception& error) {
        problem = std::string("choose threw: ") + error.what();
    }
    return "{\"choice\": 0, \"problem\": " + Json::quote(problem) + "}";
}

template <class YourBot>
void serve() {
    std::ios::sync_with_stdio(false);
    std::ostream arena(std::cout.rdbuf(std::cerr.rdbuf()));  // stdout is for answers
    std::map<int, YourBot> games;                            // many are played side by side
    Setup setup{};
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        const std::string& type = message["type"].text;
        if (type == "setup") {
            setup = read_setup(message);
            arena << "{\"ready\": true}" << std::endl;
        } else if (type == "turn") {
            Player& player = games[message["game"].integer()];
            if (!player.setup) {
                player.setup = &setup;
                player.random.seed(static_cast<std::uint64_t>(message["seed"].number));
            }
            arena << answer(player, read_turn(message)) << std::endl;
        } else if (type == "game_over") {
            games.erase(message["game"].integer());
        }
    }
}
