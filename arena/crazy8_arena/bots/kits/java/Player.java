// Talks to the arena for Bot.java, in lines of JSON. You need not change this file.

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** Your side of one game. The fields are set after the constructor has run. */
abstract class Player {
    Setup setup;
    /** Seeded from the game's seed, so that tournaments repeat exactly. */
    Random random;
    /** Set it to see the text beside this move in the replay. */
    String note;

    abstract Action choose(Turn turn);

    /** A choice to make. Cards and suits are names, like "8H" and "H". Seats count from 0. */
    record Turn(
            List<String> hand,
            List<Action> legal, // two or more, plays first
            String top, // of the discard pile
            String suit, // to follow; null while the dealer has yet to name one
            boolean topIsWild, // it was played as a wild, so its rank cannot be followed
            List<Integer> counts, // hand sizes by seat
            int stock, // cards in the stock
            List<Integer> scores, // totals by seat
            int direction, // 1 while play moves to higher seats, else -1
            int pickUp, // cards you must take unless you pass the pick-up on or cancel it
            int drawn, // cards you have drawn in this turn
            int played, // cards you have played in this turn, each with more; above 0, you must play another
            int dealer,
            int round,
            int move, // moves made so far in this game, by everyone
            List<Event> events) { // since your last turn in this game
        Turn(Json it) {
            this(it.get("hand").list(Json::text), it.get("legal").list(Action::new), it.get("top").text(),
                    it.get("suit").text(), it.get("top_is_wild").isTrue(), it.get("counts").list(Json::integer),
                    it.get("stock").integer(), it.get("scores").list(Json::integer), it.get("direction").integer(),
                    it.get("pick_up").integer(), it.get("drawn").integer(), it.get("played").integer(),
                    it.get("dealer").integer(), it.get("round").integer(), it.get("move").integer(),
                    it.get("events").list(Event::new));
        }
    }

    record Action(
            String kind, // "play", "draw", "pass", "take" or "name_suit"
            String card, // the one played, or null
            String suit, // the one named, as with a wild card, or null
            boolean call, // whether "last card" is called
            boolean more) { // the turn goes on with another card of this rank; only some variants allow it
        Action(Json it) {
            this(it.get("kind").text(), it.get("card").text(), it.get("suit").text(), it.get("call").isTrue(),
                    it.get("more").isTrue());
        }
    }

    record Event(
            String type, // "deal", "play", "draw", "pass", "penalty", "name_suit", "reshuffle" or "round_end"
            int seat, // -1 if it is nobody's
            String card, // the one played, or drawn by you, or null
            String suit, // the one named, or null
            Json all) { // the rest, as in all().get("starter").text()
        Event(Json it) {
            this(it.get("type").text(), it.get("seat").value() == null ? -1 : it.get("seat").integer(),
                    it.get("card").text(), it.get("suit").text(), it);
        }
    }

    /** A joker has no suit. The points are what it costs when it is left in a hand. */
    record Card(String name, String rank, String suit, int points, int wildPoints) {
        Card(Json it) {
            this(it.get("name").text(), it.get("rank").text(), it.get("suit").text(), it.get("points").integer(),
                    it.get("wild_points").integer());
        }
    }

    /** What is the same in all your games. */
    record Setup(
            int players,
            int seat, // yours
            List<String> suits,
            Map<String, Card> cards, // by name: cards().get("8H").suit() is "H"
            Json rules, // the variant's settings, as in rules().get("must_play").isTrue()
            Json params, // the [params] of bot.toml, as in params().get("keep").number()
            int moveMs, // the time that you may take for a choice, on average
            int reserveMs) { // the most that you may take for one
        Setup(Json it) {
            this(it.get("players").integer(), it.get("seat").integer(), it.get("suits").list(Json::text),
                    new HashMap<>(), it.get("rules"), it.get("params"), it.get("move_ms").integer(),
                    it.get("reserve_ms").integer());
            it.get("cards").list(Card::new).forEach(card -> cards.put(card.name(), card));
        }
    }

    static void serve(Supplier<Player> newPlayer) throws IOException {
        var arena = new PrintStream(System.out, true, UTF_8);
        System.setOut(new PrintStream(System.err, true, UTF_8)); // stdout is for answers
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        var games = new HashMap<Integer, Player>(); // many are played side by side
        Setup setup = null;
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            switch (message.get("type").text()) {
                case "setup" -> {
                    setup = new Setup(message);
                    arena.println("{\"ready\": true}");
                }
                case "turn" -> {
                    Player player = games.computeIfAbsent(message.get("game").integer(), game -> newPlayer.get());
                    if (player.setup == null) {
                        player.setup = setup;
                        player.random = new Random((long) message.get("seed").number());
                    }
                    arena.println(player.answer(new Turn(message)));
                }
                case "game_over" -> games.remove(message.get("game").integer());
                default -> {}
            }
        }
    }

    /** A mistake in choose costs one game, and `arena logs` shows it. */
    private String answer(Turn turn) {
        note = null;
        try {
            Action action = choose(turn);
            int choice = turn.legal().indexOf(action);
            if (choice < 0) {
                return problem("choose returned " + action + ", which is not one of turn.legal()");
            }
            return "{\"choice\": " + choice + (note == null ? "" : ", \"note\": " + Json.quote(note)) + "}";
        } catch (RuntimeException | AssertionError | StackOverflowError error) {
            var trace = new StringWriter();
            error.printStackTrace(new PrintWriter(trace));
            return problem(trace.toString() + error); // the last line is shown as the summary
        }
    }

    private static String problem(String text) {
        return "{\"choice\": 0, \"problem\": " + Json.quote(text) + "}";
    }
}
