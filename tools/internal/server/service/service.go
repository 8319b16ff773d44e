// Package service is a call's path, from its caller and arguments to its result and log line. It knows nothing of MCP.
package service

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/time/rate"

	"github.com/sqlcarte/sqlcarte/tools/internal/arguments"
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/gotool"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/result"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/telemetry"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

// Options are what a service is made of. DB may be nil when nothing will be called.
type Options struct {
	Project  *contract.Project
	GoTools  []gotool.Tool
	Settings *settings.Settings
	// Toolsets, when not nil, and ReadOnly leave tools out for every caller.
	Toolsets []string
	ReadOnly bool
	DB       *database.DB
	Log      *slog.Logger
	Traces   *telemetry.Traces
}

// Service holds the tools that are served.
type Service struct {
	Options
	// Tools also holds the @internal queries, which are served as resources only.
	Tools   []*Tool
	Metrics *telemetry.Metrics

	byName   map[string]*Tool
	toolsets []string
	limiters *lru.Cache[string, *rate.Limiter]
}

// Tool is a query or a Go tool. What its calls need is prepared at the first, so that a thousand tools start quickly.
type Tool struct {
	*contract.Query
	handle   gotool.Handler
	timeout  time.Duration
	maxBytes int
	prepared func() (*preparedTool, error)
}

type preparedTool struct {
	decoder *arguments.Decoder
	plan    *result.Plan

	limitOnce sync.Once
	limited   string
}

const trackedCallers = 10000

// New fails for an unknown toolset, or a Go tool that is badly defined.
func New(options Options) (s *Service, err error) {
	s = &Service{Options: options, Metrics: telemetry.NewMetrics(), byName: map[string]*Tool{}}
	for i := range options.Project.Queries {
		s.add(&options.Project.Queries[i], nil)
	}
	for _, tool := range options.GoTools {
		definition := gotool.Inspect(tool)
		switch name := definition.Query.Name; {
		case definition.Err != nil:
			return nil, fmt.Errorf("the Go tool %s: %w", name, definition.Err)
		case s.byName[name] != nil || slices.ContainsFunc(options.Project.Queries, func(query contract.Query) bool { return query.Name == name }):
			return nil, fmt.Errorf("the Go tool %s has the name of another tool", name)
		case definition.Requires == "" || os.Getenv(definition.Requires) != "":
			s.add(&definition.Query, definition.Handle)
		}
	}
	for _, prompt := range options.Project.Prompts {
		s.toolsets = append(s.toolsets, prompt.Toolsets...)
	}
	s.toolsets = slices.Compact(slices.Sorted(slices.Values(s.toolsets)))
	if options.Settings.RateLimit > 0 {
		s.limiters, _ = lru.New[string, *rate.Limiter](trackedCallers)
	}
	return s, s.CheckToolsets(options.Toolsets)
}

// CheckToolsets fails for a name that no tool, resource or prompt has.
func (s *Service) CheckToolsets(names []string) error {
	for _, name := range names {
		if !s.HasToolset(name) {
			return fmt.Errorf("there is no toolset %q: %s", name, diag.Suggest(name, s.toolsets))
		}
	}
	return nil
}

// HasToolset reports whether anything is in that toolset.
func (s *Service) HasToolset(name string) bool {
	_, found := slices.BinarySearch(s.toolsets, name)
	return found
}

// Serves reports whether something in these toolsets is served at all.
func (s *Service) Serves(toolsets []string) bool {
	return s.Toolsets == nil || slices.ContainsFunc(toolsets, func(name string) bool { return slices.Contains(s.Toolsets, name) })
}

func (s *Service) add(query *contract.Query, handle gotool.Handler) {
	s.toolsets = append(s.toolsets, query.Toolsets...)
	if !s.Serves(query.Toolsets) || s.ReadOnly && query.Writes || query.Internal && query.Resource == "" {
		return
	}
	tool := &Tool{Query: query, handle: handle, timeout: cmp.Or(query.Timeout, s.Settings.Timeout), maxBytes: cmp.Or(query.MaxBytes, s.Settings.MaxBytes)}
	tool.prepared = sync.OnceValues(func() (*preparedTool, error) {
		decoder, err := arguments.NewDecoder(query.Params, !query.Writes)
		return &preparedTool{decoder: decoder, plan: result.NewPlan(query, cmp.Or(query.MaxRows, s.Settings.MaxRows), tool.maxBytes)}, err
	})
	if s.Tools = append(s.Tools, tool); !query.Internal {
		s.byName[query.Name] = tool
	}
}

// Find returns the tool of that name if the caller may use it, and otherwise nil.
func (s *Service) Find(who *caller.Caller, name string) *Tool {
	if tool := s.byName[name]; tool != nil && tool.Allows(who) {
		return tool
	}
	return nil
}

// Allows reports whether the caller may see and use the tool.
func (t *Tool) Allows(who *caller.Caller) bool { return who.May(t.Toolsets, t.Scope) }

// IsGo is set for a hand-written tool.
func (t *Tool) IsGo() bool { return t.handle != nil }

// ToolCount is how many tools are served.
func (s *Service) ToolCount() int { return len(s.byName) }

// LongestTimeout is how long a call can take.
func (s *Service) LongestTimeout() time.Duration {
	longest := s.Settings.Timeout
	for _, tool := range s.Tools {
		longest = max(longest, tool.timeout)
	}
	return longest
}

// Channels are those that the resources listen on.
func (s *Service) Channels() (channels []string) {
	for _, tool := range s.Tools {
		channels = append(channels, tool.Listen...)
	}
	return slices.Compact(slices.Sorted(slices.Values(channels)))
}

// Lookup is Find for an operator, who may be told why a tool is not there.
func (s *Service) Lookup(who *caller.Caller, name string) (*Tool, error) {
	tool := s.byName[name]
	switch {
	case tool == nil:
		return nil, fmt.Errorf("there is no tool %q: %s", name, diag.Suggest(name, slices.Sorted(maps.Keys(s.byName))))
	case !tool.Allows(who):
		return nil, failure.Newf(failure.Forbidden, "%s needs a caller with the scope %s.", name, tool.Scope)
	}
	return tool, nil
}

// Fits reports whether a statement's columns are those of the tool's contract.
func (t *Tool) Fits(fields []pgproto3.FieldDescription) error {
	prepared, err := t.prepared()
	if err != nil {
		return err
	}
	return prepared.plan.Fits(fields)
}
