package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

func TestSessionsAreCappedAndExpire(t *testing.T) {
	tools, err := service.New(service.Options{Project: &contract.Project{}, Settings: &settings.Settings{}})
	require.NoError(t, err)
	server, who := protocol.New(tools, ""), caller.New("token:a", []byte(caller.Nobody), false)

	capped := newSessions(server, 2, time.Hour)
	used, idle := capped.open(who), capped.open(who)
	capped.find(used.ID, who)
	capped.open(who)
	require.Equal(t, []bool{false, true}, []bool{used.Ended(), idle.Ended()})
	_, valid := capped.find(idle.ID, who)
	require.False(t, valid)

	brief := newSessions(server, 2, 100*time.Millisecond)
	require.Eventually(t, brief.open(who).Ended, time.Minute, 10*time.Millisecond)
	held, valid := brief.find(used.ID, who)
	require.True(t, held == nil && valid, "another replica's session is served, but not held")
}
