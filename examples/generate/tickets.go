package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const dimensions = 32

// topics holds the phrases of each topic's tickets. The last topic begins on Tuesday.
var topics = [][]string{
	{"my parcel is late", "tracking shows no delivery", "the courier lost my parcel", "delivery went to the wrong address"},
	{"my card was charged twice", "the invoice shows a wrong charge", "I need a refund to my card", "the refund is missing from the invoice"},
	{"I forgot my password", "the login link has expired", "my account is locked after login", "the password reset does nothing"},
	{"the app crashes since the update", "the update leaves a blank screen", "the app freezes on the first screen"},
}

type ticket struct {
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	Embedding []float64 `json:"embedding"`
}

// writeTickets writes two days of support tickets, whose embeddings scatter round a direction for each topic.
func writeTickets(folder string) error {
	random := rand.New(rand.NewPCG(3, 4))
	directions := make([][dimensions]float64, len(topics))
	for i := range directions {
		for j := range dimensions {
			directions[i][j] = random.NormFloat64()
		}
	}
	day := func(name string, counts ...int) error {
		var order []int
		for topic, count := range counts {
			for range count {
				order = append(order, topic)
			}
		}
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		var lines strings.Builder
		for i, topic := range order {
			t := ticket{ID: fmt.Sprintf("%s-%03d", name[:3], i+1), Text: text(random, topic)}
			for _, centre := range directions[topic] {
				t.Embedding = append(t.Embedding, math.Round(15*centre+9*random.NormFloat64())/100)
			}
			if err := json.NewEncoder(&lines).Encode(t); err != nil {
				return err
			}
		}
		return os.WriteFile(filepath.Join(folder, name+".jsonl"), []byte(lines.String()), 0o644)
	}
	return errors.Join(day("monday", 70, 50, 30), day("tuesday", 35, 45, 20, 50))
}

func text(random *rand.Rand, topic int) string {
	pick := func(phrases ...string) string { return phrases[random.IntN(len(phrases))] }
	return pick("Hello, ", "Hi, ", "Good morning, ", "Sorry, but ", "Dear team, ") + pick(topics[topic]...) +
		pick(". Please help.", ". What can I do?", ". Thank you.", ". Can you check?", ". This is urgent.", ".")
}
