// Package nodetree reads pg_node_tree, the text in which PostgreSQL stores an analysed statement.
//
// It is PostgreSQL's own account of what a statement means: every name resolved, every cast and privilege
// explicit. Fields come and go between versions, so a missing one reads as zero, and each user of a tree
// treats what it does not recognise as unproven.
package nodetree

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// Node is "{TYPE :field value …}", a list in parentheses, or a single word. A nil Node is "<>".
type Node struct {
	Type   string
	Word   string
	Items  []*Node
	fields []string
}

// Parse reads a tree.
func Parse(text string) *Node {
	reader := reader{text: text}
	return reader.value(reader.next())
}

type reader struct{ text string }

func (r *reader) next() string {
	r.text = strings.TrimLeft(r.text, " \n\t")
	end := 0
	for end < len(r.text) && strings.IndexByte(" \n\t(){}", r.text[end]) < 0 {
		if r.text[end] == '\\' {
			end++
		}
		end++
	}
	end = min(max(end, 1), len(r.text))
	token := r.text[:end]
	r.text = r.text[end:]
	return token
}

func (r *reader) value(token string) *Node {
	switch token {
	case "<>", "":
		return nil
	case "(":
		return r.list(")")
	case "{":
		node := &Node{Type: r.next()}
		for token = r.next(); token != "}" && token != ""; token = r.next() {
			if token == "[" {
				// A constant's bytes follow its length.
				node.Items[len(node.Items)-1] = r.list("]")
			} else {
				node.fields, node.Items = append(node.fields, token[1:]), append(node.Items, r.value(r.next()))
			}
		}
		return node
	}
	return &Node{Word: token}
}

func (r *reader) list(closer string) *Node {
	list := &Node{}
	for token := r.next(); token != closer && token != ""; token = r.next() {
		list.Items = append(list.Items, r.value(token))
	}
	return list
}

// Is reports whether the node has one of these types.
func (n *Node) Is(types ...string) bool {
	for _, name := range types {
		if n != nil && n.Type == name {
			return true
		}
	}
	return false
}

// Get returns a field's value.
func (n *Node) Get(field string) *Node {
	if n != nil {
		for i, name := range n.fields {
			if name == field {
				return n.Items[i]
			}
		}
	}
	return nil
}

// Text returns a field that is a single word.
func (n *Node) Text(field string) string {
	if value := n.Get(field); value != nil {
		return value.Word
	}
	return ""
}

// Int returns a numeric field.
func (n *Node) Int(field string) int {
	number, _ := strconv.Atoi(n.Text(field))
	return number
}

// OID returns a field that identifies a catalog row.
func (n *Node) OID(field string) uint32 { return uint32(n.Int(field)) }

// True reports whether a boolean field is set.
func (n *Node) True(field string) bool { return n.Text(field) == "true" }

// List returns a field that is a list.
func (n *Node) List(field string) []*Node {
	if value := n.Get(field); value != nil {
		return value.Items
	}
	return nil
}

// Nth returns the item of a list field at a position counted from 1, or nil.
func (n *Node) Nth(field string, position int) *Node {
	if list := n.List(field); position >= 1 && position <= len(list) {
		return list[position-1]
	}
	return nil
}

// Ints returns the numbers in a field such as "(b 8 10)".
func (n *Node) Ints(field string) []int {
	var numbers []int
	for _, item := range n.List(field) {
		if number, err := strconv.Atoi(item.Word); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Uint32 returns the value of a four-byte constant, as a little-endian machine stores it.
func (n *Node) Uint32() uint32 {
	var value uint32
	for i, part := range n.Ints("constvalue") {
		if i < 4 {
			value |= uint32(uint8(part)) << (8 * i)
		}
	}
	return value
}

// All yields the node and every typed node below it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

// First returns the first typed node, without the lists that PostgreSQL wraps a stored statement in.
func (n *Node) First() *Node {
	for node := range n.All() {
		return node
	}
	return nil
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if n.Type != "" && !yield(n) {
		return false
	}
	for _, item := range n.Items {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}

// spelling matches the fields that record how a statement was written, and not what it means.
var spelling = regexp.MustCompile(` :(\w*location|stmt_len|list_start|list_end|varnosyn|varattnosyn) -?\d+`)

// Same reports whether two trees mean the same.
func Same(a, b string) bool {
	return spelling.ReplaceAllString(a, "") == spelling.ReplaceAllString(b, "")
}
