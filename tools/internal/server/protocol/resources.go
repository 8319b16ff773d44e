package protocol

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
)

type resource struct {
	*service.Tool
	pattern *regexp.Regexp
	names   []string
}

// resourcesOf puts fixed URIs before templates, which is the order in which they are tried.
func resourcesOf(tools []*service.Tool) (resources []resource) {
	for _, tool := range tools {
		if tool.Resource != "" {
			pattern, names := contract.URIPattern(tool.Resource)
			resources = append(resources, resource{tool, pattern, names})
		}
	}
	slices.SortStableFunc(resources, func(a, b resource) int { return len(a.names) - len(b.names) })
	return resources
}

func mimeType(tool *service.Tool) string {
	if tool.Markdown {
		return "text/markdown"
	}
	return "application/json"
}

func (s *Server) registerResources(registry *server.MCPServer) {
	for _, r := range s.resources {
		if r.names == nil {
			registry.AddResource(mcp.Resource{URI: r.Resource, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: mimeType(r.Tool)}, readResource)
			continue
		}
		template := mcp.NewResourceTemplate(r.Resource, r.Name)
		template.Title, template.Description, template.MIMEType = r.Title, r.Description, mimeType(r.Tool)
		registry.AddResourceTemplate(template, readResource)
	}
}

// findResource looks a resource up by its URI or template as listed.
func (s *Server) findResource(who *caller.Caller, listed string) *service.Tool {
	for _, r := range s.resources {
		if r.Resource == listed && r.Allows(who) {
			return r.Tool
		}
	}
	return nil
}

// mcp-go has no resource filter, so its lists are trimmed afterwards.
func (s *Server) filterResources(ctx context.Context, _ any, _ *mcp.ListResourcesRequest, list *mcp.ListResourcesResult) {
	list.Resources = slices.DeleteFunc(list.Resources, func(r mcp.Resource) bool { return s.findResource(exchangeOf(ctx).who, r.URI) == nil })
}

func (s *Server) filterTemplates(ctx context.Context, _ any, _ *mcp.ListResourceTemplatesRequest, list *mcp.ListResourceTemplatesResult) {
	list.ResourceTemplates = slices.DeleteFunc(list.ResourceTemplates, func(t mcp.ResourceTemplate) bool {
		return s.findResource(exchangeOf(ctx).who, t.URITemplate.Raw()) == nil
	})
}

// resolve does its own matching, because mcp-go splits a value at its commas.
func (s *Server) resolve(who *caller.Caller, uri string) (_ *service.Tool, arguments []byte) {
	for _, r := range s.resources {
		values := r.pattern.FindStringSubmatch(uri)
		if values == nil || !r.Allows(who) {
			continue
		}
		members := make([]string, len(r.names))
		for i, name := range r.names {
			value, err := url.PathUnescape(values[i+1])
			if err != nil {
				return nil, nil
			}
			members[i] = string(rawjson.Quote(name)) + ":" + string(rawjson.Quote(value))
		}
		return r.Tool, []byte("{" + strings.Join(members, ",") + "}")
	}
	return nil, nil
}

func readResource(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	tool, text, err := exchangeOf(ctx).read(mcp.MethodResourcesRead, request.Params.URI)
	if err != nil {
		return nil, err
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: mimeType(tool), Text: text}}, nil
}

func (e *Exchange) read(method mcp.MCPMethod, uri string) (*service.Tool, string, error) {
	notFound := mcp.RESOURCE_NOT_FOUND
	if e.message.IsModern() {
		notFound = mcp.INVALID_PARAMS
	}
	tool, arguments := e.server.resolve(e.who, uri)
	if tool == nil {
		e.server.Service.RecordRefused(string(method), uri, e.who)
		// These are mcp-go's words for a URI that matches nothing, so a hidden resource looks like none.
		return nil, "", e.fail(notFound, "handler not found for resource URI '"+uri+"': "+server.ErrResourceNotFound.Error())
	}
	result := e.server.Service.Call(e.ctx, e.request(method, tool, arguments))
	defer result.Release()
	text := string(result.Text())
	switch {
	case result.Failure == nil:
		return tool, text, nil
	case result.Failure.Code == failure.NotFound:
		return nil, "", e.fail(notFound, text)
	case result.Failure.Code == failure.InvalidArguments:
		return nil, "", e.fail(mcp.INVALID_PARAMS, text)
	}
	return nil, "", e.fail(mcp.INTERNAL_ERROR, text)
}
