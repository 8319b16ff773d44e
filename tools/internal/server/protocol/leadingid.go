package protocol

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// leadingID finds the id of a request that is refused unread, so that its client need not wait for a timeout.
func leadingID(text []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' {
			return nil
		}
		found := name.String() == "id"
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		if found && isID(value) {
			return bytes.Clone(value)
		}
	}
}

// Oversized is the message for a request of which only the start and the end were kept.
// Clients put the id first, or else last.
func Oversized(start, end []byte) *Message {
	id := leadingID(start)
	if last := bytes.LastIndex(end, []byte(`,"id":`)); id == nil && last >= 0 && bytes.Count(end[last:], []byte("}")) == 1 {
		id = leadingID(append([]byte("{"), end[last+1:]...))
	}
	return &Message{id: id, refusal: &rpcError{mcp.INVALID_REQUEST, TooLarge}}
}
