// A Crazy Eights bot. Try it with `arena check .` and `arena run . random greedy`.
package main

// Each game has a Bot of its own, so its fields can hold what you want to know at your next turn.
type Bot struct {
	Game
}

// choose returns one of turn.Legal. arena.go says what you know, and `arena logs` shows what you print.
func (bot *Bot) choose(turn Turn) Action {
	var plays, plain []Action
	for _, action := range turn.Legal {
		// Some variants let a turn go on with more cards of one rank.
		if action.More {
			return action
		}
		if action.Kind == "play" {
			plays = append(plays, action)
			if action.Suit == "" {
				plain = append(plain, action)
			}
		}
	}
	// Where "last card" is due, the forms that call it come first.
	if len(plays) == 0 || plays[0].Call {
		return turn.Legal[0]
	}
	// A first idea: keep wild cards, which name a suit, until nothing else fits.
	// A second, for you: when you do play one, name the suit that you hold most of.
	if len(plain) > 0 {
		plays = plain
	}
	return plays[bot.Random.Intn(len(plays))]
}
