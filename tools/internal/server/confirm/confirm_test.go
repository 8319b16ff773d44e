package confirm

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATicketLastsFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets, call := NewTickets(""), []byte("call")
		inTime, late := tickets.Issue(call), tickets.Issue(call)
		time.Sleep(Lifetime - time.Second)
		require.NoError(t, tickets.Redeem(inTime, call))
		require.ErrorIs(t, tickets.Redeem(inTime, call), ErrUsed)
		time.Sleep(2 * time.Second)
		require.ErrorIs(t, tickets.Redeem(late, call), ErrExpired)
	})
}
