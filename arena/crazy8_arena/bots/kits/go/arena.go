// Talks to the arena for bot.go, in lines of JSON. You need not change this file.

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
	"runtime/debug"
)

// Turn is a choice to make. Cards and suits are names, like "8H" and "H", and empty where there is none.
type Turn struct {
	Hand      []string
	Legal     []Action // two or more, plays first
	Top       string   // of the discard pile
	Suit      string   // to follow; empty while the dealer has yet to name one
	TopIsWild bool     `json:"top_is_wild"` // it was played as a wild, so its rank cannot be followed
	Counts    []int    // hand sizes by seat, from 0
	Stock     int      // cards in the stock
	Scores    []int    // totals by seat
	Direction int      // 1 while play moves to higher seats, else -1
	PickUp    int      `json:"pick_up"` // cards you must take unless you pass the pick-up on or cancel it
	Drawn     int      // cards you have drawn in this turn
	Played    int      // cards you have played in this turn, each with More; above 0, you must play another
	Dealer    int
	Round     int
	Move      int     // moves made so far in this game, by everyone
	Events    []Event // since your last turn in this game
}

type Action struct {
	Kind string // "play", "draw", "pass", "take" or "name_suit"
	Card string // the one played
	Suit string // the one named, as with a wild card
	Call bool   // whether "last card" is called
	More bool   // the turn goes on with another card of this rank; only some variants allow it
}

// Event has only the fields of its type. You see the cards of a draw or a penalty only if they are yours.
type Event struct {
	Type    string   // "deal", "play", "draw", "pass", "penalty", "name_suit", "reshuffle" or "round_end"
	Seat    int      // all but deal, reshuffle and round_end
	Card    string   // play, draw
	Suit    string   // play, name_suit
	Call    bool     // play
	More    bool     // play
	Count   int      // penalty
	Cards   []string // penalty
	Dealer  int      // deal
	Counts  []int    // deal
	Starter string   // deal
	Redrawn []string // deal
	Hand    []string // deal
	End     string   // round_end: "out", "blocked" or "move_limit"
	Points  []int    // round_end
}

type Card struct {
	Name, Rank, Suit string
	Points           int // what it costs when it is left in a hand
	WildPoints       int `json:"wild_points"`
}

// Setup is what is the same in all your games.
type Setup struct {
	Players   int
	Seat      int // yours
	Suits     []string
	Cards     []Card
	Rules     map[string]any     // the variant's settings
	Params    map[string]float64 // the [params] of bot.toml, as in Setup.Params["keep"]
	MoveMs    int                `json:"move_ms"`    // the time that you may take for a choice, on average
	ReserveMs int                `json:"reserve_ms"` // the most that you may take for one
}

// Game is your side of one game.
type Game struct {
	Setup  Setup
	Cards  map[string]Card // by name: Cards["8H"].Suit is "H"
	Random *rand.Rand      // seeded from the game's seed, so that tournaments repeat exactly
	Note   string          // set it to see the text beside this move in the replay
}

type message struct {
	Type string
	Game int
	Seed int64
	Setup
	Turn
}

type reply struct {
	Choice  int    `json:"choice"`
	Note    string `json:"note,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func main() {
	input, arena := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // stdout is for answers

	var setup Setup
	cards := map[string]Card{}
	games := map[int]*Bot{} // many are played side by side
	for {
		var heard message
		if err := input.Decode(&heard); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		switch heard.Type {
		case "setup":
			setup = heard.Setup
			for _, card := range setup.Cards {
				cards[card.Name] = card
			}
			arena.Encode(map[string]bool{"ready": true})
		case "turn":
			if games[heard.Game] == nil {
				random := rand.New(rand.NewSource(heard.Seed))
				games[heard.Game] = &Bot{Game: Game{Setup: setup, Cards: cards, Random: random}}
			}
			arena.Encode(answer(games[heard.Game], heard.Turn))
		case "game_over":
			delete(games, heard.Game)
		}
	}
}

// A mistake in choose costs one game, and `arena logs` shows it.
func answer(bot *Bot, turn Turn) (result reply) {
	defer func() {
		if mistake := recover(); mistake != nil {
			// The last line is shown as the summary.
			result = reply{Problem: fmt.Sprintf("%spanic: %v", debug.Stack(), mistake)}
		}
	}()
	legal := append([]Action(nil), turn.Legal...) // choose may sort its own
	bot.Note = ""
	chosen := bot.choose(turn)
	for choice, action := range legal {
		if action == chosen {
			return reply{Choice: choice, Note: bot.Note}
		}
	}
	return reply{Problem: fmt.Sprintf("choose returned %+v, which is not one of turn.Legal", chosen)}
}
