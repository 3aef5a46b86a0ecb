// A Crazy Eights bot. Try it with `arena check .` and `arena run . random greedy`.

#include "arena.hpp"

// Each game has a Bot of its own, so its members can hold what you want to know at your next turn.
struct Bot : Player {
    // Return one of turn.legal. arena.hpp says what you know, and `arena logs` shows what you write to std::cout.
    Action choose(const Turn& turn) override {
        std::vector<Action> plays, plain;
        for (const Action& action : turn.legal) {
            if (action.kind != "play") continue;
            if (action.more) return action;  // some variants let a turn go on with more cards of one rank
            plays.push_back(action);
            if (action.suit.empty()) plain.push_back(action);
        }
        // Where "last card" is due, the forms that call it come first.
        if (plays.empty() || plays[0].call) return turn.legal[0];
        // A first idea: keep wild cards, which name a suit, until nothing else fits.
        // A second, for you: when you do play one, name the suit that you hold most of.
        const auto& options = plain.empty() ? plays : plain;
        return options[random() % options.size()];
    }
};

int main() { serve<Bot>(); }
