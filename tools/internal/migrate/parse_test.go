package migrate

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// Users' databases hold checksums, so a change to how they are made would report every migration as edited.
func TestTheChecksumIsFixed(t *testing.T) {
	want := fmt.Sprintf("%x", sha256.Sum256([]byte("SELECT\x00$$a;$$\x00;SELECT\x002\x00;")))
	for _, text := range []string{"SELECT $$a;$$; SELECT 2", "-- +goose Up\n-- A note.\nSELECT  $$a;$$;\nSELECT 2;\n-- +goose Down\nSELECT 3;"} {
		script := Parse(&diag.File{Text: text}, &diag.List{})
		require.Equal(t, want, script.Checksum())
	}
}
