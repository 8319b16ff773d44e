// The bench command measures a generated server beside MCP Toolbox and DBHub, with pgbench as the ceiling.
// docs/performance.md describes the method. It runs on Linux.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

const (
	connections = 16
	poolSize    = 8
	warmUp      = time.Second
)

type run struct {
	rounds            int
	length            time.Duration
	chart, only, work string

	dir, server string
	port        int
	database    *cluster.Cluster
}

func main() {
	var r run
	command := &cobra.Command{
		Use: "bench", Short: "Measure the server beside its peers", Args: cobra.NoArgs, Example: "  make bench BENCH='--rounds 3 --length 5s'",
		RunE: func(command *cobra.Command, _ []string) error { return r.all(command.Context()) },
	}
	command.Flags().IntVar(&r.rounds, "rounds", 15, "how many times each server has each workload")
	command.Flags().DurationVar(&r.length, "length", time.Second, "how long one measurement lasts")
	command.Flags().StringVar(&r.chart, "chart", "", "write a chart to this SVG `file`")
	command.Flags().StringVar(&r.only, "only", "", "measure only these `servers`, with commas between them")
	command.Flags().StringVar(&r.work, "work", "", "measure only the work whose name has this `text`")
	terminal.Main(command)
}

func progress(format string, values ...any) { fmt.Fprintf(os.Stderr, format+"\n", values...) }

func (r *run) all(ctx context.Context) (err error) {
	if r.dir, err = os.MkdirTemp("", "sqlcarte-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.dir)
	r.port = testkit.FreePort()
	if r.database, err = cluster.Throwaway(ctx, r.port); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.database.Leave()) }()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	issuer := testkit.NewIssuer()
	defer issuer.Close()
	contenders := slices.DeleteFunc(r.contenders(issuer), func(c *contender) bool {
		return r.only != "" && !slices.Contains(strings.Split(r.only, ","), c.name)
	})
	for _, c := range contenders {
		defer c.stop()
		if err := c.start(ctx, r.dir); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	results, err := r.measureAll(ctx, contenders)
	if err != nil {
		return err
	}
	fmt.Print(results.table(contenders))
	if r.chart != "" {
		return os.WriteFile(r.chart, []byte(results.chart()), 0o666)
	}
	return nil
}

func (r *run) prepare(ctx context.Context) error {
	progress("Generating the server, and loading a million orders.")
	files, err := testkit.ReadFiles(filepath.Join(testkit.Root(), "bench"), "schema", "queries")
	if err == nil {
		err = testkit.NewProject(r.dir, files)
	}
	if err == nil {
		r.server, err = testkit.BuildProject(ctx, r.dir)
	}
	if err != nil {
		return err
	}
	create, _, _ := strings.Cut(files["schema/001_orders.sql"], "-- +goose Down")
	return r.execute(ctx, create+"CREATE ROLE bench LOGIN; GRANT SELECT, INSERT ON orders TO bench")
}

func (r *run) execute(ctx context.Context, script string) error {
	return migrate.Exec(ctx, r.database.URL(cluster.Superuser, "postgres"), script)
}

// measureAll interleaves the servers, and starts each round with a different one, so drift favours none.
func (r *run) measureAll(ctx context.Context, contenders []*contender) (results, error) {
	all := results{}
	for round := range r.rounds {
		if err := errors.Join(r.execute(ctx, "VACUUM orders"), r.execute(ctx, "CHECKPOINT")); err != nil {
			return nil, err
		}
		for _, work := range workloads {
			for i := range contenders {
				c := contenders[(i+round)%len(contenders)]
				if work.oursOnly && c.name != ours || !strings.Contains(work.name, r.work) {
					continue
				}
				measured, err := r.measure(ctx, c, work, round == 0)
				if err != nil {
					return nil, fmt.Errorf("%s, %s: %w", c.name, work.name, err)
				}
				progress("round %d  %-26s %-16s %8.0f/s", round+1, work.name, c.name, measured.rate)
				all[cell{work.name, c.name}] = append(all[cell{work.name, c.name}], measured)
			}
		}
	}
	return all, nil
}

func (r *run) measure(ctx context.Context, c *contender, work workload, first bool) (sample, error) {
	if c.command == nil {
		return r.pgbench(ctx, work)
	}
	if first {
		if _, err := c.load(ctx, work, warmUp); err != nil {
			return sample{}, err
		}
	}
	return c.load(ctx, work, r.length)
}
