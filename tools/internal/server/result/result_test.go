package result

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
)

func writer(maxBytes int) (*Writer, func(rows int) error) {
	query, row := &contract.Query{Kind: contract.Many}, pgproto3.DataRow{}
	for _, column := range [][2]string{{"int8", "1"}, {"text", `a "note"`}, {"numeric", "1.37"}, {"timestamptz", "2025-01-01 00:01:01+00"}, {"bool", "t"}} {
		query.Columns, row.Values = append(query.Columns, contract.Column{Name: column[0], Type: pgvalue.Type{Name: column[0]}}), append(row.Values, []byte(column[1]))
	}
	message, _ := row.Encode(nil)
	w := &Writer{Plan: NewPlan(query, 10000, maxBytes)}
	return w, func(rows int) error {
		for w.Reset(); rows > 0 && w.Wants(len(message)); rows-- {
			if err := w.Row(message[5:]); err != nil {
				return err
			}
		}
		return w.Finish(0)
	}
}

func TestRowsCostNoAllocations(t *testing.T) {
	w, write := writer(1 << 20)
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = write(1000) }))
	require.EqualValues(t, 1000, w.Rows)
}

func TestNoResultPassesItsCap(t *testing.T) {
	w, write := writer(1 << 20)
	require.NoError(t, write(12))
	whole := string(w.JSON)
	for maxBytes := 300; maxBytes <= len(whole); maxBytes++ {
		w, write := writer(maxBytes)
		require.NoError(t, write(12))
		require.LessOrEqual(t, len(w.JSON), maxBytes)
		require.Equal(t, maxBytes == len(whole), string(w.JSON) == whole)
	}
}
