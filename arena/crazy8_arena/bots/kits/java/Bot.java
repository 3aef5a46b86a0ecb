// A Crazy Eights bot, for Java 17 or later. Try it with `arena check .` and `arena run . random greedy`.

import java.util.List;

/** Each game has a Bot of its own, so its fields can hold what you want to know at your next turn. */
public class Bot extends Player {
    /** Return one of turn.legal(). Player.java says what you know, and `arena logs` shows what you print. */
    @Override
    Action choose(Turn turn) {
        List<Action> plays = turn.legal().stream().filter(action -> action.kind().equals("play")).toList();
        // Where "last card" is due, the forms that call it come first.
        if (plays.isEmpty() || plays.get(0).call()) {
            return turn.legal().get(0);
        }
        // Some variants let a turn go on with more cards of one rank.
        for (Action action : plays) {
            if (action.more()) {
                return action;
            }
        }
        // A first idea: keep wild cards, which name a suit, until nothing else fits.
        // A second, for you: when you do play one, name the suit that you hold most of.
        List<Action> plain = plays.stream().filter(action -> action.suit() == null).toList();
        List<Action> options = plain.isEmpty() ? plays : plain;
        return options.get(random.nextInt(options.size()));
    }

    public static void main(String[] args) throws Exception {
        serve(Bot::new);
    }
}
