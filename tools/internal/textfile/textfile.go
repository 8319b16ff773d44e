// Package textfile reads files as people save them.
package textfile

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns a file's text without its byte order mark, and with "\n" line ends.
// Bytes that are not UTF-8 are kept, so that the caller can point at them.
func Read(path string) (string, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(saved))
	return lineEnds.Replace(text), err
}
