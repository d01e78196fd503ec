package browse

import (
	"slices"
	"strings"
)

// Hit is an object that a search has found.
type Hit struct {
	View *View
	Row  *Row
	rank int
}

// Search gives, the best first, at most so many rows that have every word in some cell, and counts all such rows.
// A name or an id that is the text comes first, then a name that starts with it, and then one that holds it.
func Search(text string, lists map[*View][]*Row, most int) (hits []Hit, total int) {
	text = folded(strings.TrimSpace(text))
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil, 0
	}
	// byRank spares the sorting of every row that matches.
	var byRank [4][]Hit
	for _, view := range Views {
		for _, row := range lists[view] {
			noun := row.Ref.Kind.Noun()
			isLacking := func(word string) bool {
				return !strings.Contains(row.haystack, word) && !strings.EqualFold(word, noun)
			}
			if slices.ContainsFunc(words, isLacking) {
				continue
			}
			total++
			hit := Hit{view, row, rankOf(view, row, words[len(words)-1])}
			if len(byRank[hit.rank]) < most {
				byRank[hit.rank] = append(byRank[hit.rank], hit)
			}
		}
	}
	hits = slices.Concat(byRank[:]...)
	return hits[:min(len(hits), most)], total
}

func rankOf(view *View, row *Row, word string) int {
	name := row.Cells[view.Order.Column].lower
	switch {
	// What only comes with another object, as quotas do, goes after that.
	case (name == word || row.Key == word) && row.Def.BelongsTo == "":
		return 0
	case strings.HasPrefix(name, word):
		return 1
	case strings.Contains(name, word):
		return 2
	}
	return 3
}

// Kind names the kind of the hit's object.
func (h Hit) Kind() string { return strings.ReplaceAll(string(h.Row.Ref.Kind), "_", " ") }

// About gives those of the row's cells that are no amounts, to tell it from others of its name.
func (h Hit) About() string {
	const leastUseful = 7
	var texts []string
	for i, cell := range h.Row.Cells {
		isAmount := cell.Rank != 0 || cell.HasBar || cell.Text == "" || cell.Text == "0"
		if i != h.View.Order.Column && !isAmount && h.View.Columns[i].Expendable < leastUseful {
			texts = append(texts, cell.Text)
		}
	}
	return strings.Join(texts, ", ")
}

// ViewCalled gives the list of objects that has the word, or nil.
func ViewCalled(word string) *View {
	if at := slices.IndexFunc(Views, func(view *View) bool { return view.Word() == word }); at >= 0 {
		return Views[at]
	}
	return nil
}
