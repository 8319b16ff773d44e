package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

type sample struct {
	rate          float64
	p50, p99, cpu time.Duration
}

// client has one call in flight. A reply is valid until the next call.
type client interface {
	call(request []byte) ([]byte, error)
	Close() error
}

// load keeps every client busy for a time. One wrong reply fails the whole run.
func (c *contender) load(ctx context.Context, work workload, length time.Duration) (sample, error) {
	clients := make([]client, connections)
	for i := range clients {
		if c.pipes != nil {
			clients[i] = c.pipes.clients[i]
			continue
		}
		conn, err := dial(ctx, c)
		if err != nil {
			return sample{}, err
		}
		defer conn.Close()
		clients[i] = conn
	}
	latencies := make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	start, cpuBefore := time.Now(), testkit.CPUTime(c.process.Process.Pid)
	for i, client := range clients {
		group.Go(func() error {
			var request []byte
			for n, sent := 1, start; sent.Sub(start) < length && ctx.Err() == nil; n, sent = n+1, time.Now() {
				id := 1 + rand.IntN(hotOrders)
				request = work.request(request[:0], n*connections+i, id)
				reply, err := client.call(request)
				if latencies[i] = append(latencies[i], time.Since(sent)); err == nil {
					err = work.check(reply, id, c.copies)
				}
				if err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	took, cpu := time.Since(start), testkit.CPUTime(c.process.Process.Pid)-cpuBefore
	all := slices.Sorted(slices.Values(slices.Concat(latencies...)))
	return sample{float64(len(all)) / took.Seconds(), all[len(all)/2], all[len(all)*99/100], cpu / time.Duration(len(all))}, nil
}
