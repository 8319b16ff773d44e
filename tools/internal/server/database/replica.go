package database

import (
	"errors"
	"time"
)

const (
	// replicaPatience is how long a read waits for the replica before it goes to the primary.
	replicaPatience = time.Second
	replicaRest     = 2 * time.Second
)

// tryReplica lets one call at a time find out whether a failed replica is back.
func (db *DB) tryReplica() bool {
	if db.replica == nil {
		return false
	}
	if db.replica.stalled.Load() && db.replica.stalled.Swap(false) {
		db.replicaFailed(errors.New("it does not answer"), true)
	}
	backAt := db.replicaBackAt.Load()
	return backAt == 0 || time.Now().UnixNano() > backAt && db.replicaBackAt.CompareAndSwap(backAt, time.Now().Add(replicaRest).UnixNano())
}

// replicaFailed records how an attempt on the replica went, and reports whether the primary should have the call.
func (db *DB) replicaFailed(err error, lost bool) bool {
	switch {
	case lost && db.replicaBackAt.Swap(time.Now().Add(replicaRest).UnixNano()) == 0:
		db.options.Log.Warn("reads go to the primary, because the replica cannot be reached", "error", err)
	case err == nil && db.replicaBackAt.Load() != 0 && db.replicaBackAt.Swap(0) != 0:
		db.options.Log.Info("reads go to the replica again")
	}
	return lost
}
