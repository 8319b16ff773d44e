package main

import (
	"context"
	"errors"
	"time"

	"example.com/lab/gen/mcptools"
	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools"
)

type in struct {
	User  string   `json:"user" caller:"sub"`
	Do    string   `json:"do" enum:"read|write|panic|leak|hang" description:"What to do."`
	Count int64    `json:"count" default:"2" min:"1"`
	Tags  []string `json:"tags,omitempty"`
}

type out struct {
	User    string   `json:"user"`
	Count   int64    `json:"count"`
	Tags    []string `json:"tags"`
	Secrets []string `json:"secrets"`
}

func main() {
	spec := tools.Spec{Name: "by_hand", Description: "A Go tool.", ReadOnly: true, Timeout: 500 * time.Millisecond}
	tools.Main(mcptools.Project, tools.Func(spec, func(ctx context.Context, in in) (out, error) {
		result, sql := out{User: in.User, Count: in.Count, Tags: in.Tags}, "SELECT array_agg(body) FROM secrets"
		switch in.Do {
		case "panic":
			panic("hunter2")
		case "leak":
			return result, errors.New("hunter2")
		case "hang":
			time.Sleep(time.Hour)
		case "write":
			sql = "INSERT INTO events VALUES ('by hand') RETURNING ARRAY[key]"
		}
		err := tools.Transact(ctx, func(ctx context.Context, tx pgx.Tx) error { return tx.QueryRow(ctx, sql).Scan(&result.Secrets) })
		return result, err
	}))
}
