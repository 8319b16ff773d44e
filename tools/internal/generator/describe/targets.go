package describe

import (
	"context"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
)

// target is one item of the outermost SELECT or RETURNING list, as a range of pieces.
type target struct {
	first, last int
	// width is how many columns it stands for.
	width int
}

func nesting(piece annotate.Piece) int {
	switch {
	case piece.Is("(", "["):
		return 1
	case piece.Is(")", "]"):
		return -1
	}
	return 0
}

// outermost returns the indexes of the pieces outside all parentheses, and of those parentheses' ends.
func outermost(pieces []annotate.Piece) (indexes []int) {
	depth := 0
	for i, piece := range pieces {
		if depth += nesting(piece); depth == 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// findTargets returns nothing for a statement with no list of its own, such as VALUES or CALL.
func findTargets(pieces []annotate.Piece) (targets []target) {
	outer := outermost(pieces)
	isKeyword := func(i int, words ...string) bool {
		return pieces[i].Is(words...) && (i == 0 || !pieces[i-1].Is("as", "."))
	}
	start := slices.IndexFunc(outer, func(i int) bool { return isKeyword(i, "returning") })
	if start < 0 {
		start = slices.IndexFunc(outer, func(i int) bool { return isKeyword(i, "select") })
	}
	if start < 0 || start+1 == len(outer) {
		return nil
	}
	if pieces[outer[start+1]].Is("distinct", "all") {
		if start++; start+2 < len(outer) && pieces[outer[start+1]].Is("on") {
			start += 2
		}
	}
	first, end := outer[start]+1, len(pieces)
	for _, i := range outer[start+1:] {
		if pieces[i].Is(",") {
			targets, first = append(targets, target{first, i - 1, 1}), i+1
		} else if isKeyword(i, "from", "where", "group", "having", "window", "order", "limit", "offset", "fetch", "for", "union", "intersect", "except") &&
			!pieces[i-1].Is("distinct", "within", "collation") {
			end = i
			break
		}
	}
	if first == end {
		return targets
	}
	return append(targets, target{first, end - 1, 1})
}

func (t target) isStar(pieces []annotate.Piece) bool {
	return pieces[t.last].Is("*") || t.first == t.last && pieces[t.last].Embed != ""
}

// measureTargets finds how many columns each * stands for. It returns nothing if they do not add up.
func (d *Describer) measureTargets(ctx context.Context, s *Statement) []target {
	pieces := s.Body.Pieces
	targets, left := findTargets(pieces), len(s.description.Fields)
	lastStar := -1
	for i, t := range targets {
		if t.isStar(pieces) {
			lastStar = i
		}
	}
	for i, t := range targets {
		if i == lastStar {
			continue
		}
		if t.isStar(pieces) {
			// Repeating it at the end of the list leaves ORDER BY 2 with its meaning.
			end := targets[len(targets)-1].last + 1
			probe := annotate.Render(pieces[:end]) + ", " + annotate.Render(pieces[t.first:t.last+1]) + " " + annotate.Render(pieces[end:])
			wider, err := d.conn.Prepare(ctx, "", probe, s.description.ParamOIDs)
			if err != nil {
				return nil
			}
			targets[i].width = len(wider.Fields) - len(s.description.Fields)
		}
		left -= targets[i].width
	}
	if lastStar >= 0 && left > 0 {
		targets[lastStar].width, left = left, 0
	}
	if left != 0 {
		return nil
	}
	return targets
}
